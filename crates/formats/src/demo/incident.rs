//! The demo's incident: a column is renamed at the source, its load fails three times, the raw table goes stale, and a
//! test on a mart notices. Staging has a failure of its own, which production does not share.

use model::{Attributes, Basis, Claim, Column, Context, Evidence, EvidenceKind, Outcome, Scope, Time};

/// Positions among the estate's mentions.
pub struct Cast {
    pub source: u32,
    pub load: u32,
    pub raw: u32,
    pub step: u32,
    pub failing: u32,
    pub skipped: u32,
}

/// Adds the results to the estate, and gives the source's two schemas.
pub fn stage(estate: &mut Claim, cast: &Cast, now: Time) -> Vec<Claim> {
    use EvidenceKind::{Freshness, Run, Test};
    let ago = |minutes: i64| now.whole_seconds().plus_seconds(-minutes * 60);
    let result = |kind, check, outcome, minutes| Evidence::new(kind, check, outcome, ago(minutes), &Context::default());
    let load = |outcome, hours: i64, minutes, attempt| Evidence {
        run: Some(format!("hourly-{}-{attempt}", 240 - hours)),
        attempt: Some(attempt),
        link: Some(format!("https://airflow.example.com/dags/ingest_shop/runs/hourly-{}", 240 - hours)),
        ..result(Run, "run", outcome, hours * 60 + minutes)
    };
    let harmed = [
        (cast.raw, Freshness, "loaded within the hour", Outcome::Failed, 32),
        (cast.step, Test, "row count within 10% of last week", Outcome::Warned, 26),
        (cast.failing, Test, "every order has a line", Outcome::Failed, 22),
        (cast.skipped, Run, "run", Outcome::Skipped, 21),
    ];
    for (asset, kind, check, outcome, minutes) in harmed {
        let failures = (asset == cast.failing).then_some(1_204);
        estate.attest(asset, Evidence { failures, ..result(kind, check, outcome, minutes) });
        (1..6).for_each(|hours| estate.attest(asset, result(kind, check, Outcome::Passed, hours * 60 + minutes)));
    }
    (1..6).for_each(|hours| estate.attest(cast.load, load(Outcome::Passed, hours, 48, 1)));
    (1..4).for_each(|attempt| estate.attest(cast.load, load(Outcome::Failed, 0, 53 - 5 * i64::from(attempt), attempt)));
    for (asset, outcome) in
        [(cast.load, Outcome::Passed), (cast.failing, Outcome::Passed), (cast.skipped, Outcome::Failed)]
    {
        estate.attest(asset, Evidence { context: Context::new("staging"), ..result(Run, "run", outcome, 12) });
    }

    let schema = |(at, quantity): (Time, &str)| {
        let mut claim = Claim::new(Scope::new("demo", &["prod", "shop"]), "shop database", at, Basis::Noted);
        let columns =
            [("order_id", "bigint"), ("product_id", "bigint"), (quantity, "integer"), ("unit_price", "numeric")];
        let column =
            |(name, sort): (&str, &str)| Column { name: name.into(), data_type: Some(sort.into()), description: None };
        let attributes =
            Attributes { builds: true, columns: Some(columns.map(column).into()), ..Attributes::default() };
        claim.mention(estate.mentions[cast.source as usize].name.clone(), attributes);
        claim
    };
    [(estate.at, "quantity"), (ago(55), "units")].map(schema).into()
}
