//! A generated estate that looks like a company's. Promise: the same size and seed give the same graph.
//!
//! Each domain in each market is one stack: source systems, Airflow tasks, raw, staging and intermediate tables, marts,
//! reports, metrics, dashboards and a trained model. Stacks share three hubs and read each other's marts, and a few
//! write back to their sources, which makes cycles.

mod company;
mod incident;

use std::sync::Arc;

use company::{DOMAINS, Domain, MARKETS, REPORTS, STEPS, System};
use model::{Attributes, Basis, Claim, Column, Context, Evidence, EvidenceKind, Kind, Name, Outcome, Scope, Time};

const WAREHOUSE: &str = "snowflake://example-analytics";

/// Exactly `assets` assets, with results from the hours before `now` and one incident.
pub fn estate(assets: usize, seed: u64, now: Time) -> Vec<Claim> {
    let claim = Claim::new(Scope::new("demo", &[]), "demo estate", now.plus_seconds(-7 * 86_400), Basis::Declared);
    let mut company = Company {
        claim,
        random: fastrand::Rng::with_seed(seed),
        now,
        team: "Data Platform",
        marts: Vec::new(),
        cast: None,
    };
    let hubs = company.hubs();
    for (index, domain) in DOMAINS.iter().cycle().enumerate() {
        if company.claim.mentions.len() >= assets {
            break;
        }
        company.stack(domain, index, hubs);
    }
    let mut claim = company.claim;
    claim.mentions.truncate(assets);
    claim.flows.retain(|flow| (flow.from.max(flow.to) as usize) < assets);
    let cast = company.cast.filter(|cast| (cast.skipped as usize) < assets);
    let mut claims = cast.map_or(Vec::new(), |cast| incident::stage(&mut claim, &cast, now));
    claims.push(claim);
    claims
}

struct Company {
    claim: Claim,
    random: fastrand::Rng,
    now: Time,
    team: &'static str,
    /// Those of the market being built.
    marts: Vec<u32>,
    cast: Option<incident::Cast>,
}

impl Company {
    fn hubs(&mut self) -> [u32; 3] {
        let calendar = self.table("analytics.core.dim_date", Kind::Table, &[]);
        let identity = System { name: "identity", platform: "postgres", kind: Kind::Table, entities: &[] };
        let users = self.ingest(&identity, "users", "")[1];
        let treasury = System { name: "treasury", platform: "https", kind: Kind::Api, entities: &[] };
        let rates = self.ingest(&treasury, "exchange_rates", "")[1];
        let customers = self.table("analytics.core.dim_customers", Kind::Table, &[users]);
        [calendar, customers, self.table("analytics.core.fx_rates", Kind::Table, &[rates])]
    }

    fn stack(&mut self, domain: &Domain, index: usize, hubs: [u32; 3]) {
        let (market, round) = (index / DOMAINS.len() % MARKETS.len(), index / DOMAINS.len() / MARKETS.len());
        let suffix = match (MARKETS[market], round) {
            ("", 0) => String::new(),
            (market, 0) => format!("_{market}"),
            ("", brand) => format!("_brand{brand}"),
            (market, brand) => format!("_brand{brand}_{market}"),
        };
        if index.is_multiple_of(DOMAINS.len()) {
            self.marts.clear();
        }
        self.team = domain.team;

        let (mut sources, mut staged, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for system in &domain.systems {
            for entity in system.entities {
                let [source, staging] = self.ingest(system, entity, &suffix);
                sources.push(source);
                staged.push((entity, staging));
            }
        }
        for (at, &(entity, staging)) in staged.iter().enumerate() {
            if self.chance(25) {
                steps.push(staging);
                continue;
            }
            let mut parents = vec![staging];
            parents.extend(staged.get(at + 1).map(|next| next.1).filter(|_| self.chance(55)));
            let step = STEPS[self.random.usize(..STEPS.len())];
            steps.push(self.table(
                &format!("analytics.intermediate.int_{entity}_{step}{suffix}"),
                Kind::View,
                &parents,
            ));
        }

        let mut marts: Vec<u32> = Vec::new();
        for (at, mart) in domain.marts.iter().enumerate() {
            let first = at * steps.len() / domain.marts.len();
            let mut parents: Vec<u32> = steps[first..].iter().take(if at == 0 { 3 } else { 2 }).copied().collect();
            parents.extend(marts.first().filter(|_| self.chance(50)));
            parents.extend(hubs.into_iter().zip([45, 30, 12]).filter(|hub| self.chance(hub.1)).map(|hub| hub.0));
            let elsewhere = self.random.choice(self.marts.iter().copied());
            parents.extend(elsewhere.filter(|_| self.chance(35)));
            marts.push(self.table(&format!("analytics.marts.{mart}{suffix}"), Kind::Table, &parents));
        }
        self.marts.push(marts[0]);
        self.consumers(domain, &suffix, &marts);

        if domain.name == "sales" {
            let sync = self.task(&format!("reverse_etl{suffix}"), &format!("sync_account_health{suffix}"), &[marts[2]]);
            self.claim.flow(sync, sources[0]);
        }
        if domain.name == "product" {
            self.claim.flow(marts[0], marts[0]);
        }
        if index == 0 {
            let (source, step) = (sources[1], steps[1]);
            self.cast = Some(incident::Cast {
                source,
                load: source + 1,
                raw: source + 2,
                step,
                failing: marts[0],
                skipped: marts[1],
            });
        }
    }

    /// A source, the task that loads it, its raw table and its staging view. Gives the first and the last.
    fn ingest(&mut self, system: &System, entity: &str, suffix: &str) -> [u32; 2] {
        let (name, entity) = (system.name, format!("{entity}{suffix}"));
        let path = match system.kind {
            Kind::Table => format!("{name}.public.{entity}"),
            Kind::File => format!("{name}/exports/{entity}.csv"),
            _ => format!("{name}.{entity}"),
        };
        let namespace = format!("{}://{name}.example.com", system.platform);
        let source = self.add(Name::dataset(&namespace, &path), system.kind, None, &[]);
        let task = self.task(&format!("ingest_{name}{suffix}"), &format!("load_{entity}"), &[source]);
        let raw = self.table(&format!("raw.{name}.{entity}"), Kind::Table, &[task]);
        [source, self.table(&format!("analytics.staging.stg_{entity}"), Kind::View, &[raw])]
    }

    fn consumers(&mut self, domain: &Domain, suffix: &str, marts: &[u32]) {
        let mut shown = Vec::new();
        for (mart, &table) in domain.marts.iter().zip(marts) {
            let first = self.random.usize(..REPORTS.len() - 1);
            for report in REPORTS[first..].iter().take(self.random.usize(1..3)) {
                shown.push(self.table(&format!("analytics.reporting.{mart}_{report}{suffix}"), Kind::View, &[table]));
            }
        }
        let title = suffix.replace('_', " ").to_uppercase();
        let share = shown.len().div_ceil(domain.dashboards.len());
        let mut metrics = Vec::new();
        for (metric, &mart) in domain.metrics.iter().zip(marts) {
            let name = Name::dataset("dbt", &format!("{}.{metric}{suffix}", domain.name));
            metrics.push(self.add(name, Kind::Metric, Some("dbt"), &[mart]));
        }
        for (at, dashboard) in domain.dashboards.iter().enumerate() {
            let parents: Vec<u32> = shown.iter().skip(at * share).take(share).chain(metrics.get(at)).copied().collect();
            let name = Name::dataset("looker://bi.example.com", &format!("{}/{dashboard}{title}", domain.name));
            self.add(name, Kind::Dashboard, None, &parents);
        }
        let (model, dag) = (format!("{}{suffix}", domain.model), format!("ml_{}{suffix}", domain.name));
        let features = self.table(&format!("analytics.features.{model}_features"), Kind::Table, &marts[..2]);
        let training = self.task(&dag, &format!("train_{model}"), &[features]);
        let trained = self.add(
            Name::dataset("mlflow://ml.example.com", &format!("registry.{model}")),
            Kind::MlModel,
            None,
            &[training],
        );
        self.add(
            Name::dataset("kubernetes://prod", &format!("serving.{model}_service")),
            Kind::Service,
            None,
            &[trained],
        );
    }

    fn task(&mut self, dag: &str, task: &str, parents: &[u32]) -> u32 {
        let task = self.add(Name::job("airflow", &format!("{dag}.{task}")), Kind::Job, Some("airflow"), parents);
        let outcome = if self.chance(2) { Outcome::Running } else { Outcome::Passed };
        self.result(task, EvidenceKind::Run, "run", outcome);
        task
    }

    fn table(&mut self, name: &str, kind: Kind, parents: &[u32]) -> u32 {
        let table = self.add(Name::dataset(WAREHOUSE, name), kind, None, parents);
        let (schema, leaf) = model::split_name(name);
        let holds_people = ["user", "customer", "contact", "employee", "candidate"].iter().any(|it| leaf.contains(it));
        let attributes = Arc::make_mut(&mut self.claim.mentions[table as usize].attributes);
        attributes.tags = Some(holds_people.then(|| "pii".to_owned()).into_iter().collect());
        if schema.ends_with("marts") || schema.ends_with("core") {
            attributes.tags.get_or_insert_default().push("certified".to_owned());
            attributes.description =
                Some(format!("The agreed record of {}, rebuilt every hour.", leaf.replace('_', " ")));
            let columns = [
                ("id", "varchar"),
                ("customer_id", "varchar"),
                ("status", "varchar"),
                ("amount", "number(18,2)"),
                ("updated_at", "timestamp_tz"),
            ];
            let column = |(name, data_type): (&str, &str)| Column {
                name: name.into(),
                data_type: Some(data_type.into()),
                description: None,
            };
            attributes.columns = Some(columns.map(column).into());
            let outcome = [Outcome::Failed, Outcome::Warned, Outcome::Warned].get(self.random.usize(..90)).copied();
            self.result(table, EvidenceKind::Test, "id is unique", outcome.unwrap_or(Outcome::Passed));
        }
        self.result(table, EvidenceKind::Run, "run", Outcome::Passed);
        table
    }

    fn add(&mut self, name: Name, kind: Kind, platform: Option<&str>, parents: &[u32]) -> u32 {
        let (platform, owners) = (platform.map(str::to_owned), Some(vec![self.team.to_owned()]));
        let asset = self
            .claim
            .mention(name, Attributes { builds: true, kind: Some(kind), platform, owners, ..Attributes::default() });
        parents.iter().for_each(|&parent| self.claim.flow(parent, asset));
        asset
    }

    fn result(&mut self, asset: u32, kind: EvidenceKind, check: &str, outcome: Outcome) {
        let at = self.now.plus_seconds(-self.random.i64(3_600..14_400));
        self.claim.attest(asset, Evidence::new(kind, check, outcome, at, &Context::default()));
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }
}
