// React 19 sets the element's properties and listens to its events as it does for any other.
import { useState } from "react";
import { createRoot } from "react-dom/client";
// In your own project: import "watershed-lineage";
import "../watershed.js";

const ASSETS = ["analytics.marts.orders", "analytics.marts.order_items", "analytics.marts.product_sales"];

/** @returns {import("react").ReactNode} */
function App() {
  const [focus, setFocus] = useState(ASSETS[0]);
  const [hops, setHops] = useState(1);
  const [hidesJobs, setHidesJobs] = useState(false);
  const [selected, setSelected] = useState(/** @type {string | null} */ (null));
  return (
    <>
      <h1>Watershed in React</h1>
      <div className="controls">
        <label>
          Asset
          <select value={focus} onChange={(event) => setFocus(event.target.value)}>
            {ASSETS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <label>
          Reach
          <input type="range" min="0" max="5" value={hops} onChange={(event) => setHops(event.target.valueAsNumber)} />
        </label>
        <label>
          <input type="checkbox" checked={hidesJobs} onChange={(event) => setHidesJobs(event.target.checked)} />
          Hide jobs
        </label>
      </div>
      <watershed-lineage
        compact
        theme="light"
        focus={focus}
        up={hops}
        down={hops}
        hide={hidesJobs ? ["kind:job"] : []}
        onwatershed-select={(event) => setSelected(event.detail.id)}
      />
      <p className="quiet">{selected ? `Selected: ${selected}` : "Nothing is selected."}</p>
    </>
  );
}

createRoot(/** @type {HTMLElement} */ (document.getElementById("root"))).render(<App />);
