// Tells JSX of the element. In your own project, import the types from "watershed-lineage".
import type { Properties, WatershedEvents } from "../../www/watershed";

type Listeners = { [Name in keyof WatershedEvents as `on${Name}`]?: (event: WatershedEvents[Name]) => void };

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "watershed-lineage": Properties & Listeners & { focus?: string | null };
    }
  }
}
