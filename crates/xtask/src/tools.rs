//! Installs what is missing. Programs that Cargo builds go under `target/tools`.

use std::{env, path::Path};

use anyhow::{Context as _, Result, ensure};
use xshell::{Shell, cmd};

pub const WASM: &str = "wasm32-unknown-unknown";

const TRUNK_VERSION: &str = "0.21.14";

/// The browser and its driver, the face that screenshots are taken in, and fonts for the tests of other scripts.
const DEBIAN_PACKAGES: [&str; 6] =
    ["chromium", "chromium-driver", "fonts-inter", "fonts-dejavu-core", "fonts-wqy-microhei", "fonts-noto-color-emoji"];

pub fn wasm_target(shell: &Shell) -> Result<()> {
    if !Path::new(&cmd!(shell, "rustc --print target-libdir --target {WASM}").read()?).is_dir() {
        cmd!(shell, "rustup target add {WASM}").run()?;
    }
    Ok(())
}

pub fn linters(shell: &Shell) -> Result<()> {
    if version(shell, "cargo-clippy").is_none() || version(shell, "rustfmt").is_none() {
        cmd!(shell, "rustup component add clippy rustfmt").run()?;
    }
    Ok(())
}

pub fn has_npm(shell: &Shell) -> bool {
    version(shell, "npm").is_some()
}

/// Those of the shell's folder.
pub fn node_packages(shell: &Shell) -> Result<()> {
    if !has_npm(shell) {
        debian(shell, &["nodejs", "npm"])?;
    }
    let modified = |file: &str| shell.current_dir().join(file).metadata().and_then(|it| it.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        cmd!(shell, "npm ci").run()?;
    }
    Ok(())
}

pub fn chromium(shell: &Shell) -> Result<()> {
    if_on_debian(shell, &DEBIAN_PACKAGES)?;
    let advice = "install Chromium, ChromeDriver, and fonts for Chinese, Arabic and emoji";
    ensure!(version(shell, "chromedriver").is_some(), "chromedriver is not on the PATH; {advice}");
    Ok(())
}

/// Firefox has no software rasteriser of its own, and Mesa's needs a display.
pub fn firefox(shell: &Shell) -> Result<()> {
    if_on_debian(shell, &["firefox-esr", "xvfb", "libgl1-mesa-dri", "libgl1", "libegl1"])
}

/// Neo4j 5 runs on Java 17 or 21.
pub fn java(shell: &Shell) -> Result<()> {
    if version(shell, "java").is_none() { debian(shell, &["default-jre-headless"]) } else { Ok(()) }
}

pub fn python(shell: &Shell) -> Result<()> {
    let has_venv = cmd!(shell, "python3 -c 'import ensurepip'").quiet().ignore_stderr().run().is_ok();
    if has_venv { Ok(()) } else { debian(shell, &["python3-venv"]) }
}

pub fn maven(shell: &Shell) -> Result<()> {
    if version(shell, "mvn").is_none() { debian(shell, &["maven"]) } else { Ok(()) }
}

/// The test runner and Trunk need the very version that the crates use.
pub fn wasm_bindgen(shell: &Shell) -> Result<()> {
    let package = cmd!(shell, "cargo pkgid --locked wasm-bindgen").read()?;
    cargo_tool(shell, "wasm-bindgen", "wasm-bindgen-cli", package.rsplit('@').next().unwrap_or_default())
}

pub fn trunk(shell: &Shell) -> Result<()> {
    cargo_tool(shell, "trunk", "trunk", TRUNK_VERSION)
}

fn cargo_tool(shell: &Shell, program: &str, package: &str, wanted: &str) -> Result<()> {
    let root = shell.current_dir().join("target/tools");
    let path = shell.var_os("PATH").unwrap_or_default();
    shell.set_var("PATH", env::join_paths([root.join("bin")].into_iter().chain(env::split_paths(&path)))?);
    if version(shell, program).is_none_or(|found| !found.ends_with(wanted)) {
        // Unoptimised, it builds in under half the time, and it runs only a few times.
        let install = cmd!(shell, "cargo install {package} --version {wanted} --locked --debug --root {root}");
        install.env("CARGO_PROFILE_DEV_DEBUG", "false").env_remove("CARGO_TARGET_DIR").run()?;
    }
    Ok(())
}

fn if_on_debian(shell: &Shell, packages: &[&str]) -> Result<()> {
    let format = "--showformat=${db:Status-Abbrev}";
    let query = cmd!(shell, "dpkg-query --show {format} {packages...}");
    let has_all =
        query.quiet().ignore_stderr().read().is_ok_and(|states| states.split_whitespace().all(|it| it == "ii"));
    let is_debian = shell.read_file("/etc/os-release").is_ok_and(|release| release.lines().any(|it| it == "ID=debian"));
    if is_debian && !has_all { debian(shell, packages) } else { Ok(()) }
}

fn debian(shell: &Shell, packages: &[&str]) -> Result<()> {
    let is_root = cmd!(shell, "id -u").read()? == "0";
    let launcher = if is_root { "env" } else { "sudo" };
    let apt =
        |arguments: &[&str]| cmd!(shell, "{launcher} DEBIAN_FRONTEND=noninteractive apt-get -qq {arguments...}").run();
    let installed =
        apt(&["update"]).and_then(|()| apt(&[&["install", "-y", "--no-install-recommends"], packages].concat()));
    installed.with_context(|| format!("install these yourself, and run this again: {}", packages.join(" ")))
}

fn version(shell: &Shell, program: &str) -> Option<String> {
    cmd!(shell, "{program} --version").quiet().ignore_stderr().read().ok()
}
