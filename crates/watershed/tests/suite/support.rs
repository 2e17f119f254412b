use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

pub fn example(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(path).display().to_string()
}

/// A folder to run commands in.
pub struct Desk {
    folder: tempfile::TempDir,
    pub environment: Vec<(&'static str, &'static str)>,
}

pub struct Output {
    pub is_ok: bool,
    pub out: String,
    pub err: String,
}

pub struct Companion {
    pub child: Child,
    pub url: String,
}

/// Asks a companion with some headers.
pub struct Caller {
    url: String,
    headers: Vec<(String, String)>,
}

/// The tokens of [`Desk::serve_secrets`].
pub const ADMIN: &str = "a-token-that-sees-all-0123";
pub const ANALYST: &str = "a-token-with-limits-01234";

impl Desk {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), environment: Vec::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Output { is_ok: output.status.success(), out, err }
    }

    /// `query`, which must succeed, as JSON.
    pub fn query(&self, arguments: &[&str]) -> Value {
        let output = self.run(&[&["query", "--format", "json"], arguments].concat());
        assert!(output.is_ok, "{}", output.err);
        serde_json::from_str(&output.out).unwrap()
    }

    /// What a command that must succeed prints.
    pub fn must(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.is_ok, "{}", output.err);
        output.out
    }

    /// The whole graph of one file.
    pub fn graph_of(&self, content: impl AsRef<[u8]>) -> Value {
        self.write("input", content).query(&["--from", "input"])
    }

    pub fn serve(&self, arguments: &[&str]) -> Companion {
        self.serve_logging(arguments, Stdio::inherit())
    }

    pub fn serve_logging(&self, arguments: &[&str], log: Stdio) -> Companion {
        let mut child = self
            .command(arguments)
            .args(["--port", "0", "--no-open"])
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn()
            .unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Companion { child, url }
    }

    /// `a>load>salaries>publish>c>d`, where `salaries` is restricted, and so is the job `payroll` that makes `d` of `c`.
    pub fn serve_secrets(&self) -> Companion {
        let [mut load, mut publish, mut payroll] = [(1, "load: a ->"), (2, "publish: -> c"), (3, "payroll: c -> d")]
            .map(|(minute, flow)| event(minute, "COMPLETE", flow));
        let secret = json!([{"namespace": "postgres://vault", "name": "salaries"}]);
        (load["outputs"], publish["inputs"], payroll["job"]["namespace"]) = (secret.clone(), secret, json!("vault"));
        publish["run"]["facets"] =
            json!({"parent": {"run": {"runId": "run-3"}, "job": {"namespace": "vault", "name": "payroll"}}});
        let mut entry = dataset("d");
        entry["inputs"] = json!([dataset("c")]);
        payroll["job"]["facets"] = json!({"lineage": {"entries": [entry]}});
        let tokens = "[access]\ntokens = [{name = 'admin', file = 'admin', write = true}, \
            {name = 'analyst', file = 'analyst', namespaces = ['etl', 'postgresql://DB']}]";
        self.write("admin", ADMIN).write("analyst", format!("{ANALYST}\n")).write("access.toml", tokens);
        self.write("events.json", json!([load, publish, payroll]).to_string()).serve(&[
            "serve",
            "events.json",
            "--config",
            "access.toml",
        ])
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_watershed"));
        command.args(arguments).current_dir(self.folder.path()).env_clear().envs(self.environment.iter().copied());
        command
    }
}

impl Companion {
    pub fn get(&self, route: &str) -> (u16, Value) {
        self.with(&[]).get(route)
    }

    /// Sends events one by one, each of which must be taken.
    pub fn emit<'e>(&self, events: impl IntoIterator<Item = &'e Value>) {
        for event in events {
            let (status, reply) = self.with(&[]).post("lineage", event);
            assert_eq!((status, &reply["warnings"]), (200, &json!([])), "{reply}");
        }
    }

    pub fn with(&self, headers: &[(&str, &str)]) -> Caller {
        Caller { url: self.url.clone(), headers: headers.iter().map(|it| (it.0.to_owned(), it.1.to_owned())).collect() }
    }

    pub fn bearing(&self, token: &str) -> Caller {
        self.with(&[("authorization", &format!("Bearer {token}"))])
    }
}

impl Caller {
    pub fn get(&self, route: &str) -> (u16, Value) {
        self.send("GET", route, ())
    }

    pub fn post(&self, route: &str, body: &Value) -> (u16, Value) {
        self.send("POST", route, body.to_string())
    }

    pub fn delete(&self, route: &str) -> u16 {
        self.send("DELETE", route, ()).0
    }

    pub fn send(&self, method: &str, route: &str, body: impl ureq::AsSendBody) -> (u16, Value) {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}/api/v1/{route}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let agent = ureq::Agent::config_builder().http_status_as_error(false).build().new_agent();
        let has_type = self.headers.iter().any(|header| header.0 == "content-type");
        let request = if has_type { request } else { request.header("content-type", "application/json") };
        let mut response = agent.run(request.body(body).unwrap()).unwrap();
        (response.status().as_u16(), serde_json::from_reader(response.body_mut().as_reader()).unwrap_or_default())
    }
}

impl Drop for Companion {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

/// By the last part of its name, in any case.
pub fn asset<'a>(answer: &'a Value, name: &str) -> &'a Value {
    list(answer, "assets").iter().find(|asset| leaf(&asset["id"]) == name.to_lowercase()).unwrap()
}

/// Sorted, as `a>b b>c`, by the last parts of their ids.
pub fn edges(answer: &Value) -> String {
    let mut edges: Vec<_> =
        list(answer, "edges").iter().map(|it| format!("{}>{}", leaf(&it["from"]), leaf(&it["to"]))).collect();
    edges.sort();
    edges.join(" ")
}

fn leaf(id: &Value) -> String {
    id.as_str().unwrap().rsplit(['.', '/']).next().unwrap().to_lowercase()
}

pub fn dataset(name: &str) -> Value {
    json!({"namespace": "postgres://db:5432", "name": format!("shop.public.{name}")})
}

/// A run event from `job: a,b -> c`, at so many minutes past midnight. Each minute is its own run.
pub fn event(minute: u32, event_type: &str, lineage: &str) -> Value {
    let (job, flow) = lineage.split_once(':').unwrap();
    let datasets = |names: &str| names.split([',', ' ']).filter(|it| !it.is_empty()).map(dataset).collect::<Vec<_>>();
    let (inputs, outputs) = flow.split_once("->").unwrap();
    json!({
        "eventType": event_type,
        "eventTime": format!("2026-03-01T00:{minute:02}:00Z"),
        "run": {"runId": format!("run-{minute}")},
        "job": {"namespace": "etl", "name": job},
        "inputs": datasets(inputs),
        "outputs": datasets(outputs),
    })
}

/// A manifest of models, each with its parents, made on a day of March.
pub fn manifest(day: u32, models: &[(&str, &[&str])]) -> Value {
    let node = |&(name, parents): &(&str, &[&str])| {
        let parents: Vec<_> = parents.iter().map(|parent| format!("model.shop.{parent}")).collect();
        let node = json!({"resource_type": "model", "name": name, "database": "shop", "schema": "public", "package_name": "shop", "depends_on": {"nodes": parents}});
        (format!("model.shop.{name}"), node)
    };
    json!({
        "metadata": {
            "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
            "generated_at": format!("2026-03-{day:02}T00:00:00Z"),
            "project_name": "shop",
            "adapter_type": "postgres",
        },
        "nodes": Value::Object(models.iter().map(node).collect()),
    })
}
