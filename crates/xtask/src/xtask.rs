//! `cargo xtask COMMAND`. Each command first installs what it needs and the machine lacks.

use std::{env, path::Path, process::Command, time::Instant};

use anyhow::{Context as _, Result, bail};
use xshell::{Shell, cmd};
use xtask::{
    neo4j::{self, Neo4j},
    npm, python,
    tools::{self, WASM},
};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo [ARGS]          Build a release and serve a generated estate; ARGS go to `watershed demo`
  test [FOLDER]        Formatting, lints and every test; with FOLDER, also the corpus in it
  lint                 Formatting and lints only
  npm [BINARY]         The npm package, in target/npm, with the element of a release build or of BINARY
  neo4j [PORT [HOME]]  A local Neo4j with APOC, on port 7687 and in target/neo4j/home by default
  bench [ARGS]         The viewer beside its peers, in Chromium; ARGS are plain graph files, and the options in bench/main.js
  bench-stores [ARGS]  Neighbourhoods from each store, beside bare Neo4j; ARGS are the number of assets and a seed
  bench-ingest [ARGS]  Events from a file and over HTTP, and a large manifest; ARGS are the events, the jobs and a seed
  dev [ARGS]           The page under Trunk, reloaded on each edit, over `watershed ARGS` (the demo by default)";

/// The packages that exist only on WASM.
const WEB: [&str; 6] = ["-pviewer", "-pviewer-webgpu", "-pviewer-webgl", "-pworker", "-plocal", "-ppanels"];

/// Where the server's build script compiles them, so that their dependencies are built once.
const WEB_TARGET: [&str; 4] = ["--target", WASM, "--target-dir", "target/web-build"];

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let command = arguments.next().unwrap_or_default();
    // Commands run from the root, so paths from elsewhere must be made absolute first.
    let absolute = |word: String| Path::new(&word).canonicalize().map_or(word, |path| path.display().to_string());
    let arguments: Vec<String> = arguments.map(absolute).collect();
    let shell = Shell::new()?;
    shell.change_dir(xtask::root());
    // The browser tests look for the binary here.
    shell.set_var("CARGO_TARGET_DIR", shell.current_dir().join("target"));
    match command.as_str() {
        "demo" => {
            tools::wasm_target(&shell)?;
            if tools::has_npm(&shell) {
                react_host(&shell)?;
            }
            Ok(cmd!(shell, "cargo run --locked --release -- demo {arguments...}").run()?)
        }
        "npm" => {
            if arguments.is_empty() {
                tools::wasm_target(&shell)?;
                cmd!(shell, "cargo build --locked --release").run()?;
            }
            let binary = arguments.first().map_or("target/release/watershed", String::as_str);
            npm::pack(&shell, &xtask::root().join(binary), &xtask::root().join("target/npm"))
        }
        "test" => test(&shell, arguments.first()),
        "lint" => lint(&shell, &["--no-default-features"]),
        "bench" => bench(&shell, &arguments),
        "bench-stores" | "bench-ingest" => {
            let name = &command["bench-".len()..];
            Ok(cmd!(shell, "cargo bench --locked --no-default-features --bench {name} -- {arguments...}").run()?)
        }
        "neo4j" => local_neo4j(&arguments),
        "dev" => dev(&shell, &arguments),
        _ => bail!("{USAGE}"),
    }
}

/// With the default features the server's build script is linted too, and builds the bundle.
fn lint(shell: &Shell, features: &[&str]) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::linters(shell)?;
    tools::node_packages(shell)?;
    timed(cmd!(shell, "cargo fmt --all --check"))?;
    timed(cmd!(shell, "npm run --silent lint"))?;
    timed(cmd!(shell, "cargo clippy --locked --workspace --all-targets {features...} -- -D warnings"))?;
    timed(cmd!(shell, "cargo clippy --locked --all-targets {WEB...} {WEB_TARGET...} -- -D warnings"))
}

fn test(shell: &Shell, corpus: Option<&String>) -> Result<()> {
    tools::chromium(shell)?;
    tools::firefox(shell)?;
    tools::wasm_bindgen(shell)?;
    neo4j::install()?;
    python::install()?;
    react_host(shell)?;
    lint(shell, &[])?;
    // This also builds the binary that the browser tests run.
    timed(cmd!(shell, "cargo test --locked --workspace").envs(corpus.map(|folder| ("WATERSHED_CORPUS", folder))))?;
    timed(cmd!(shell, "cargo test --locked --lib {WEB...} {WEB_TARGET...}"))?;
    let mut suites = shell.read_dir("tests/browser")?;
    suites.sort();
    suites.push("bench/score.test.js".into());
    timed(cmd!(shell, "node --test --test-concurrency=1 --test-force-exit --test-reporter=spec {suites...}"))
}

/// The server's build script embeds it, and runs again whenever it is written.
fn react_host(shell: &Shell) -> Result<()> {
    tools::node_packages(shell)?;
    let (script, file) = (cmd!(shell, "npm run --silent react-host").read()?, "target/examples-build/react-host.js");
    if shell.read_file(file).is_ok_and(|old| old == script) { Ok(()) } else { Ok(shell.write_file(file, script)?) }
}

fn bench(shell: &Shell, arguments: &[String]) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::node_packages(shell)?;
    tools::chromium(shell)?;
    let peers = shell.push_dir("bench");
    tools::node_packages(shell)?;
    drop(peers);
    cmd!(shell, "cargo build --locked --release").run()?;
    let binary = shell.current_dir().join("target/release/watershed");
    Ok(cmd!(shell, "node bench/main.js {arguments...}").env("WATERSHED_BINARY", binary).run()?)
}

fn dev(shell: &Shell, arguments: &[String]) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::wasm_bindgen(shell)?;
    tools::trunk(shell)?;
    cmd!(shell, "cargo build --locked --workspace --no-default-features").run()?;
    let demo = arguments.is_empty().then_some("demo");
    let mut companion =
        Command::from(cmd!(shell, "target/debug/watershed {demo...} {arguments...} --no-open")).spawn()?;
    let served = cmd!(shell, "trunk serve").run();
    companion.kill()?;
    Ok(served?)
}

fn local_neo4j(arguments: &[String]) -> Result<()> {
    let port = arguments.first().map_or(Ok(7687), |port| port.parse()).context("PORT is a number")?;
    let home = arguments.get(1).map_or_else(|| Ok(xtask::root().join("target/neo4j/home")), std::path::absolute)?;
    let mut server = Neo4j::new(&home, port).with_context(|| format!("Neo4j cannot be set up on port {port}"))?;
    server.start()?;
    println!("{}", server.url());
    eprintln!("The user is neo4j, and NEO4J_PASSWORD={}. Ctrl-C stops it.", neo4j::PASSWORD);
    loop {
        std::thread::park();
    }
}

fn timed(command: xshell::Cmd) -> Result<()> {
    let started = Instant::now();
    command.run()?;
    eprintln!("  took {} s", started.elapsed().as_secs());
    Ok(())
}
