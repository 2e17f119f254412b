//! Icons that the canvas never draws, and so need not load with it. They are on the grid of [`scene::Icon`].

pub const LIST: &str = "M5.5 4h8.5M5.5 8h8.5M5.5 12h8.5M2.3 4h.2M2.3 8h.2M2.3 12h.2";
pub const SHARE: &str = "M8 10V2.2M5.2 4.8L8 2l2.8 2.8M3 8.5v4a1 1 0 0 0 1 1h8a1 1 0 0 0 1-1v-4";
pub const ROUTE: &str = "M3.5 10.5a1.7 1.7 0 1 0 0 3.4a1.7 1.7 0 1 0 0-3.4M12.5 2.1a1.7 1.7 0 1 0 0 3.4a1.7 1.7 0 1 0 0-3.4M5.2 12.2C10 12.2 6 3.8 10.8 3.8";
pub const OUTWARD: &str = "M9.5 2.5h4v4M13.3 2.7L7.5 8.5M11.5 9.5v3a1 1 0 0 1-1 1h-7a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1h3";
pub const BOOKMARK: &str = "M4 2.5h8v11l-4-3l-4 3z";
pub const BIN: &str = "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9";
pub const CLOCK: &str = "M8 2.2a5.8 5.8 0 1 0 0 11.6a5.8 5.8 0 1 0 0-11.6M8 4.8V8l2.2 1.4";
pub const EARLIER: &str = "M10 3.5L5.5 8l4.5 4.5";
pub const LATER: &str = "M6 3.5L10.5 8L6 12.5";
pub const COMPARE: &str = "M8 2.5v6M5 5.5h6M5 12.5h6";
pub const BOLT: &str = "M9 1.8L3.6 9H7.6L7 14.2L12.4 7H8.4z";
pub const ARROW: &str = "M2.5 8h11M9.5 4l4 4l-4 4";
