//! Builds the WASM viewer, workers and panels, and writes the table of files that `src/bundle.rs` embeds.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    #[cfg(feature = "bundle")]
    let table = bundle::build(&out)?;
    #[cfg(not(feature = "bundle"))]
    let table = {
        println!("cargo::rerun-if-changed=build.rs");
        r#"Bundle { version: "", files: &[] }"#
    };
    Ok(std::fs::write(out.join("bundle.rs"), table)?)
}

#[cfg(feature = "bundle")]
mod bundle {
    use std::{env, error::Error, fmt::Write as _, fs, io, io::Write as _, path::Path, process::Command};

    use flate2::{Compression, write::GzEncoder};
    use wasm_bindgen_cli_support::Bindgen;

    const TARGET: &str = "wasm32-unknown-unknown";
    const PAGE: [&str; 6] = ["index.html", "embed.html", "page.js", "page.css", "watershed.d.ts", "icon.svg"];
    /// The modules of `watershed.js`, each after those that it imports.
    const ELEMENT: [&str; 9] =
        ["loader", "workers", "link", "live", "source", "exports", "host", "events", "watershed"];
    const SOURCES: [&str; 11] =
        ["model", "graph", "formats", "layout", "scene", "export", "render", "worker", "local", "viewer", "panels"];

    /// The loader puts this in the URL of each file that it loads, so those can be cached for good.
    const VERSION_PLACEHOLDER: &str = "BUNDLE_VERSION_IN_DEVELOPMENT";

    type Result<T> = std::result::Result<T, Box<dyn Error>>;

    pub fn build(out: &Path) -> Result<String> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let inputs = ["www", "examples/hosts", "shaders", "Cargo.toml", "Cargo.lock"].map(String::from);
        for input in inputs.into_iter().chain(SOURCES.map(|name| format!("crates/{name}"))) {
            println!("cargo::rerun-if-changed={}", root.join(input).display());
        }
        let libraries =
            Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
        if !Path::new(str::from_utf8(&libraries.stdout)?.trim()).is_dir() {
            return Err(format!("the viewer needs the WASM target: run `rustup target add {TARGET}`").into());
        }

        // OUT_DIR is <target>/<profile>/build/<package>/out. One folder beside the profiles serves them all.
        let nested = out.ancestors().nth(4).ok_or("OUT_DIR is not inside a target folder")?.join("web-build");
        // Cargo unites features within one build. That saves time in development, but a release must keep WebGL,
        // ten times the size, out of the WebGPU bundle.
        let is_release = env::var("PROFILE")? == "release";
        let (profile, folder, builds): (_, _, &[&[&str]]) = if is_release {
            ("wasm-release", "wasm-release", &[&["worker", "viewer-webgpu", "panels"], &["viewer-webgl", "local"]])
        } else {
            ("dev", "debug", &[&["worker", "viewer-webgpu", "viewer-webgl", "panels", "local"]])
        };
        for packages in builds {
            compile(&root, &nested, profile, packages)?;
        }

        let dist = out.join("dist");
        let mut names = PAGE.map(String::from).to_vec();
        for package in builds.concat() {
            let mut bindgen = Bindgen::new();
            bindgen.input_path(nested.join(TARGET).join(folder).join(package.replace('-', "_")).with_extension("wasm"));
            // A classic script can start a worker from a Blob on any origin, which a module cannot.
            if matches!(package, "worker" | "local") {
                bindgen.no_modules(true)?
            } else {
                bindgen.web(true)?
            };
            bindgen
                .out_name(package)
                .typescript(false)
                .omit_default_module_path(true)
                .remove_name_section(is_release)
                .remove_producers_section(true);
            emit(bindgen, &dist.join(package))?;
            names.extend([format!("{package}.js"), format!("{package}_bg.wasm")]);
        }
        for name in PAGE {
            fs::copy(root.join("www").join(name), dist.join(name))?;
        }
        fs::write(dist.join("watershed.js"), element(&root.join("www"))?)?;
        names.push("watershed.js".to_owned());
        // The React host needs Node to build, so `cargo xtask` does that, into a folder of its own.
        let built = nested.with_file_name("examples-build");
        fs::create_dir_all(&built)?;
        println!("cargo::rerun-if-changed={}", built.display());
        fs::create_dir_all(dist.join("examples"))?;
        for file in fs::read_dir(root.join("examples/hosts"))?.chain(fs::read_dir(&built)?) {
            let (path, name) = file.map(|it| (it.path(), format!("examples/{}", it.file_name().display())))?;
            fs::copy(path, dist.join(&name))?;
            names.push(name);
        }
        table(&dist, &names, if is_release { Compression::best() } else { Compression::fast() })
    }

    /// One script, in which only the last module's exports stay exports.
    fn element(www: &Path) -> Result<String> {
        let mut script = String::new();
        for name in ELEMENT {
            let module = without_comments(&fs::read_to_string(www.join(name).with_extension("js"))?);
            for line in module.lines().filter(|line| !line.starts_with("import ")) {
                writeln!(script, "{}", line.strip_prefix("export ").filter(|_| name != "watershed").unwrap_or(line))?;
            }
        }
        Ok(script)
    }

    /// Drops whole lines and indentation only. Comments are a third of the scripts, compressed.
    fn without_comments(script: &str) -> String {
        let is_comment = |line: &str| match line.strip_prefix("/*") {
            Some(rest) => rest.split_once("*/").is_none_or(|(_, code)| code.is_empty()),
            None => line.starts_with("//") || line.starts_with("* ") || line == "*" || line == "*/",
        };
        script.lines().map(str::trim).filter(|line| !is_comment(line)).flat_map(|line| [line, "\n"]).collect()
    }

    /// Imports get numbers for names. Each has a hash in it, and those are a twentieth of the compressed download.
    fn emit(mut bindgen: Bindgen, stem: &Path) -> Result<()> {
        let (mut output, script) = (bindgen.generate_output()?, stem.with_extension("js"));
        let imports = output.wasm_mut().imports.iter_mut().filter(|import| import.name.starts_with("__wbg_"));
        let rename = |(import, at): (&mut String, u32)| (std::mem::replace(import, format!("_{at}")), import.clone());
        let renamed: Vec<_> = imports.map(|import| &mut import.name).zip(0..).map(rename).collect();
        output.emit(stem.parent().ok_or("the bundle has no folder")?)?;
        let glue = renamed.iter().fold(fs::read_to_string(&script)?, |glue, (old, new)| glue.replace(old, new));
        Ok(fs::write(script, without_comments(&glue))?)
    }

    fn compile(root: &Path, nested: &Path, profile: &str, packages: &[&str]) -> Result<()> {
        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.current_dir(root).args(["build", "--locked", "--profile", profile, "--target", TARGET]);
        cargo.args(packages.iter().flat_map(|package| ["--package", package]));
        // The outer cargo holds the lock on its own folders, and its flags and wrappers are for the host.
        cargo.arg("--target-dir").arg(nested).env("CARGO_BUILD_BUILD_DIR", nested).env("CARGO_ENCODED_RUSTFLAGS", "");
        for name in
            ["RUSTFLAGS", "CARGO_BUILD_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS", "CARGO_BUILD_TARGET"]
        {
            cargo.env_remove(name);
        }
        if cargo.stdout(io::stderr()).status()?.success() { Ok(()) } else { Err("the WASM build failed".into()) }
    }

    fn table(dist: &Path, names: &[String], level: Compression) -> Result<String> {
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        for name in names {
            hash.update(&fs::read(dist.join(name))?);
        }
        let version = format!("{:016x}", hash.digest());
        let loader = dist.join("watershed.js");
        fs::write(&loader, fs::read_to_string(&loader)?.replace(VERSION_PLACEHOLDER, &version))?;

        let mut files = String::new();
        for name in names {
            let (plain, gzip) = (dist.join(name), dist.join(format!("{name}.gz")));
            let mut encoder = GzEncoder::new(fs::File::create(&gzip)?, level);
            encoder.write_all(&fs::read(&plain)?)?;
            encoder.finish()?;
            write!(
                files,
                "File {{ name: {name:?}, plain: include_bytes!({plain:?}), gzip: include_bytes!({gzip:?}) }},"
            )?;
        }
        Ok(format!("Bundle {{ version: {version:?}, files: &[{files}] }}"))
    }
}
