/** The light theme, as in viewer.css. */
export const COLOURS = {
  canvas: [0xf6, 0xf7, 0xf9],
  surface: [0xff, 0xff, 0xff],
  border: [0xd8, 0xdc, 0xe4],
  text: [0x1b, 0x22, 0x30],
  edge: [0xa3, 0xac, 0xbb],
  accent: [0x3d, 0x5a, 0xfe],
  red: [0xdc, 0x35, 0x45],
  violet: [0x8b, 0x5c, 0xd6],
  green: [0x2f, 0x9e, 0x6b],
  blue: [0x4a, 0x7f, 0xd6],
  darkCanvas: [0x0f, 0x12, 0x17],
};

export const SHOP = {
  edges: [
    ["raw_orders", "stg_orders"],
    ["raw_payments", "stg_payments"],
    ["stg_orders", "orders"],
    ["stg_payments", "orders"],
    ["orders", "revenue"],
    ["revenue", "board_pack"],
  ],
};

/** Markup, quotes, separators and signs that mean something in a URL or a selector. */
export const AWKWARD = `<img src=x onerror="window.ran=1"> & 50%, a+b #1?`;

/** The shop, with a hub, two assets of one name and an awkward name. */
export const ESTATE = {
  edges: [
    ...SHOP.edges,
    ...Array.from({ length: 100 }, (_, at) => ["calendar", `report_${at}`]),
    ["crm.accounts", "billing.accounts"],
    ["billing.accounts", AWKWARD],
  ],
};

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** An OpenLineage event: one run of a job, over datasets of one database. */
export function run(job, eventType, inputs, outputs = []) {
  const datasets = (names) => names.map((name) => ({ namespace: "postgres://db", name }));
  const event = {
    eventType,
    eventTime: "2026-03-01T00:00:00Z",
    run: { runId: job },
    job: { namespace: "etl", name: job },
  };
  return { ...event, inputs: datasets(inputs), outputs: datasets(outputs) };
}
