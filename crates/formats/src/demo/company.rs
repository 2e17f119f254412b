//! The words of the demo's made-up company.

use model::Kind;

pub struct Domain {
    pub name: &'static str,
    pub team: &'static str,
    pub systems: [System; 2],
    pub marts: &'static [&'static str],
    pub metrics: &'static [&'static str],
    pub dashboards: &'static [&'static str],
    pub model: &'static str,
}

pub struct System {
    pub name: &'static str,
    pub platform: &'static str,
    pub kind: Kind,
    pub entities: &'static [&'static str],
}

const fn database(name: &'static str, entities: &'static [&'static str]) -> System {
    System { name, platform: "postgres", kind: Kind::Table, entities }
}

const fn stream(name: &'static str, entities: &'static [&'static str]) -> System {
    System { name, platform: "kafka", kind: Kind::Topic, entities }
}

const fn bucket(name: &'static str, entities: &'static [&'static str]) -> System {
    System { name, platform: "s3", kind: Kind::File, entities }
}

const fn vendor(name: &'static str, entities: &'static [&'static str]) -> System {
    System { name, platform: "https", kind: Kind::Api, entities }
}

/// The first is the home market, whose names take no suffix.
pub const MARKETS: [&str; 12] =
    ["", "emea", "apac", "latam", "uk", "dach", "nordics", "anz", "japan", "india", "canada", "mena"];

pub const STEPS: [&str; 6] = ["enriched", "deduplicated", "joined", "latest", "daily", "history"];

pub const REPORTS: [&str; 5] = ["daily", "weekly", "by_region", "by_channel", "cohorts"];

pub const DOMAINS: [Domain; 10] = [
    Domain {
        name: "commerce",
        team: "Commerce Data",
        systems: [
            database("shop", &["order_headers", "order_lines", "carts", "coupons", "products", "prices", "returns"]),
            stream("checkout", &["checkout_started", "checkout_completed", "cart_updated"]),
        ],
        marts: &["orders", "order_items", "product_sales", "discounts", "return_rates", "baskets"],
        metrics: &["gross_merchandise_value", "average_order_value", "return_rate", "checkout_conversion"],
        dashboards: &["Daily trading", "Category performance", "Promotions review"],
        model: "recommendations",
    },
    Domain {
        name: "payments",
        team: "Payments Data",
        systems: [
            vendor("gateway", &["charges", "refunds", "disputes", "payouts", "fees", "payment_methods"]),
            bucket("bank", &["statements", "settlements", "chargebacks"]),
        ],
        marts: &["payments", "payment_attempts", "reconciliations", "dispute_cases", "processing_costs"],
        metrics: &["authorisation_rate", "chargeback_rate", "cost_per_payment"],
        dashboards: &["Payment health", "Settlement breaks", "Disputes"],
        model: "fraud_score",
    },
    Domain {
        name: "finance",
        team: "Finance Analytics",
        systems: [
            vendor("ledger", &["journal_entries", "gl_accounts", "invoices", "credit_notes", "vendors", "tax_codes"]),
            bucket("planning", &["budgets", "forecasts", "cost_centres"]),
        ],
        marts: &["revenue", "receivables", "gross_margin", "cash_flow", "budget_variance", "tax_liability"],
        metrics: &["net_revenue", "days_sales_outstanding", "operating_margin", "cash_runway"],
        dashboards: &["Board pack", "Month-end close", "Revenue vs plan"],
        model: "revenue_forecast",
    },
    Domain {
        name: "marketing",
        team: "Growth Analytics",
        systems: [
            vendor("ads", &["campaigns", "ad_groups", "keywords", "creatives", "ad_costs"]),
            stream("mail", &["email_sent", "email_opened", "email_clicked", "unsubscribed"]),
        ],
        marts: &["attribution", "campaign_performance", "channel_spend", "email_engagement", "audiences"],
        metrics: &["acquisition_cost", "return_on_ad_spend", "click_through_rate"],
        dashboards: &["Channel mix", "Campaign tracker", "Lifecycle email"],
        model: "media_mix",
    },
    Domain {
        name: "product",
        team: "Product Analytics",
        systems: [
            stream("app", &["page_viewed", "search_run", "item_viewed", "signed_up", "app_opened", "app_crashed"]),
            database("flags", &["experiments", "variants", "assignments"]),
        ],
        marts: &["sessions", "funnels", "retention", "experiment_results", "feature_adoption", "search_quality"],
        metrics: &["weekly_active_users", "activation_rate", "day_30_retention"],
        dashboards: &["Product pulse", "Experiment readouts", "Onboarding funnel"],
        model: "search_ranking",
    },
    Domain {
        name: "sales",
        team: "Revenue Operations",
        systems: [
            vendor("crm", &["accounts", "contacts", "leads", "opportunities", "quotes", "activities"]),
            bucket("quota", &["territories", "targets"]),
        ],
        marts: &["pipeline", "bookings", "account_health", "commissions", "renewals"],
        metrics: &["win_rate", "pipeline_coverage", "net_retention"],
        dashboards: &["Forecast call", "Rep scorecard", "Renewals at risk"],
        model: "lead_score",
    },
    Domain {
        name: "logistics",
        team: "Supply Chain Data",
        systems: [
            database("wms", &["warehouses", "stock_levels", "picks", "purchase_orders", "suppliers"]),
            stream("carrier", &["parcel_scanned", "parcel_delivered", "parcel_delayed"]),
        ],
        marts: &["shipments", "inventory", "stockouts", "carrier_performance", "supplier_lead_times"],
        metrics: &["on_time_delivery", "inventory_turns", "cost_per_parcel"],
        dashboards: &["Fulfilment today", "Stock cover", "Carrier review"],
        model: "demand_forecast",
    },
    Domain {
        name: "support",
        team: "Customer Insight",
        systems: [
            vendor("helpdesk", &["tickets", "comments", "agents", "queues", "ratings"]),
            bucket("phones", &["calls", "transcripts", "surveys"]),
        ],
        marts: &["support_cases", "contact_reasons", "agent_workload", "satisfaction"],
        metrics: &["first_response_time", "contact_rate", "net_promoter_score"],
        dashboards: &["Queue monitor", "Voice of the customer"],
        model: "ticket_routing",
    },
    Domain {
        name: "subscriptions",
        team: "Subscriptions Data",
        systems: [
            database("billing", &["plans", "subscribers", "plan_changes", "trials", "dunning_runs"]),
            stream("metering", &["usage_recorded", "limit_reached"]),
        ],
        marts: &["recurring_revenue", "churn", "trial_conversions", "usage", "upgrades"],
        metrics: &["monthly_recurring_revenue", "churn_rate", "lifetime_value"],
        dashboards: &["Subscriber growth", "Churn drivers"],
        model: "churn_risk",
    },
    Domain {
        name: "people",
        team: "People Analytics",
        systems: [
            vendor("hris", &["employees", "departments", "absences", "pay_bands"]),
            vendor("recruiting", &["candidates", "interviews", "offers"]),
        ],
        marts: &["headcount", "attrition", "hiring_funnel", "payroll_costs"],
        metrics: &["time_to_hire", "attrition_rate"],
        dashboards: &["Headcount plan", "Hiring"],
        model: "hiring_forecast",
    },
];
