//! `cargo xtask COMMAND`. Each command first installs what it needs and the machine lacks.

mod tools;

use std::{env, path::Path, process::Command, time::Instant};

use anyhow::{Result, bail};
use tools::WASM;
use xshell::{Shell, cmd};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo [ARGS]    Build a release and serve a generated estate; ARGS go to `watershed demo`
  test [FOLDER]  Formatting, lints and every test; with FOLDER, also the corpus in it
  lint           Formatting and lints only
  bench [ARGS]   Layout and frame times of a release, in Chromium; ARGS are plain graph files, and --gpu
  dev [ARGS]     The page under Trunk, reloaded on each edit, over `watershed ARGS` (the demo by default)";

/// The packages that exist only on WASM.
const WEB: [&str; 8] = ["-p", "viewer", "-p", "viewer-webgpu", "-p", "viewer-webgl", "-p", "worker"];

/// Where the server's build script compiles them, so that their dependencies are built once.
const WEB_TARGET: [&str; 4] = ["--target", WASM, "--target-dir", "target/web-build"];

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let command = arguments.next().unwrap_or_default();
    // Commands run from the root, so paths from elsewhere must be made absolute first.
    let absolute = |word: String| Path::new(&word).canonicalize().map_or(word, |path| path.display().to_string());
    let arguments: Vec<String> = arguments.map(absolute).collect();
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders deep"));
    // The browser tests look for the binary here.
    shell.set_var("CARGO_TARGET_DIR", shell.current_dir().join("target"));
    match command.as_str() {
        "demo" => {
            tools::wasm_target(&shell)?;
            Ok(cmd!(shell, "cargo run --locked --release -- demo {arguments...}").run()?)
        }
        "test" => lint(&shell).and_then(|()| test(&shell, arguments.first())),
        "lint" => lint(&shell),
        "bench" => bench(&shell, &arguments),
        "dev" => dev(&shell, &arguments),
        _ => bail!("{USAGE}"),
    }
}

fn lint(shell: &Shell) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::linters(shell)?;
    tools::node_packages(shell)?;
    timed(cmd!(shell, "cargo fmt --all --check"))?;
    timed(cmd!(shell, "npm run --silent lint"))?;
    timed(cmd!(shell, "cargo quick-lint --locked -- -D warnings"))?;
    timed(cmd!(shell, "cargo clippy --locked --all-targets {WEB...} {WEB_TARGET...} -- -D warnings"))
}

fn test(shell: &Shell, corpus: Option<&String>) -> Result<()> {
    tools::chromium(shell)?;
    tools::wasm_bindgen(shell)?;
    timed(cmd!(shell, "cargo quick-test --locked").envs(corpus.map(|folder| ("WATERSHED_CORPUS", folder))))?;
    timed(cmd!(shell, "cargo build --locked --workspace"))?;
    // The build script is linted here, where the bundle that it makes is already built.
    timed(cmd!(shell, "cargo clippy --locked --workspace -- -D warnings"))?;
    timed(cmd!(shell, "cargo test --locked --lib {WEB...} {WEB_TARGET...}"))?;
    let mut suites = shell.read_dir("tests/browser")?;
    suites.sort();
    timed(cmd!(shell, "node --test --test-concurrency=1 --test-force-exit --test-reporter=spec {suites...}"))
}

fn bench(shell: &Shell, arguments: &[String]) -> Result<()> {
    tools::wasm_target(shell)?;
    tools::node_packages(shell)?;
    tools::chromium(shell)?;
    cmd!(shell, "cargo build --locked --release").run()?;
    let binary = shell.current_dir().join("target/release/watershed");
    Ok(cmd!(shell, "node bench/viewer.js {arguments...}").env("WATERSHED_BINARY", binary).run()?)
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

fn timed(command: xshell::Cmd) -> Result<()> {
    let started = Instant::now();
    command.run()?;
    eprintln!("  took {} s", started.elapsed().as_secs());
    Ok(())
}
