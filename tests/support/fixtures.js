/** The light theme, as in viewer.css. */
export const COLOURS = {
  canvas: [0xf6, 0xf7, 0xf9],
  surface: [0xff, 0xff, 0xff],
  border: [0xd8, 0xdc, 0xe4],
  text: [0x1b, 0x22, 0x30],
  edge: [0xa3, 0xac, 0xbb],
  accent: [0x3d, 0x5a, 0xfe],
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
