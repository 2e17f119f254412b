//! The element as an npm package.
//!
//! Bundlers differ in how they find and serve WASM, but all of them split a dynamic import. So each file is a module of
//! its own that holds it as text, and is imported only when the element needs it.

use std::{io::Write as _, path::Path};

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use xshell::{Shell, cmd};

/// The scripts that a bundler imports as they are.
const MODULES: [&str; 3] = ["panels", "viewer-webgpu", "viewer-webgl"];

const INDEX_START: &str = r#"import { provide } from "./watershed.js";
export * from "./watershed.js";

const unpack = ({ default: text }) => {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
};
"#;

/// Writes `watershed-lineage-VERSION.tgz` into a folder, with the element that a binary holds.
pub fn pack(shell: &Shell, binary: &Path, into: &Path) -> Result<()> {
    let scratch = shell.create_temp_dir()?;
    let (bundle, package) = (scratch.path().join("bundle"), scratch.path().join("package"));
    cmd!(shell, "{binary} bundle {bundle}").ignore_stdout().run()?;
    let (mut files, mut modules) = (String::new(), String::new());
    for path in shell.read_dir(&bundle)? {
        let (name, content) = (path.file_name().unwrap_or_default().to_string_lossy(), shell.read_binary_file(&path)?);
        let module = MODULES.into_iter().find(|module| name == format!("{module}.js"));
        if module.is_some() || name.starts_with("watershed.") {
            shell.write_file(package.join(&*name), &content)?;
        }
        modules.extend(module.map(|module| format!("    {module:?}: () => import(\"./{name}\"),\n")));
        if !name.ends_with(".d.ts") {
            let (mut gzip, file) =
                (GzEncoder::new(Vec::new(), Compression::default()), format!("files/{}.js", name.replace('.', "-")));
            gzip.write_all(&content)?;
            shell.write_file(
                package.join(&file),
                format!("export default \"{}\";\n", BASE64_STANDARD.encode(gzip.finish()?)),
            )?;
            files += &format!("  {name:?}: () => import(\"./{file}\").then(unpack),\n");
        }
    }
    shell.write_file(
        package.join("index.js"),
        format!("{INDEX_START}\nprovide({{\n{files}  modules: {{\n{modules}  }},\n}});\n"),
    )?;
    shell.write_file(package.join("package.json"), manifest())?;
    shell.copy_file("docs/element.md", package.join("README.md"))?;
    ["LICENSE-MIT", "LICENSE-APACHE"]
        .into_iter()
        .try_for_each(|licence| shell.copy_file(licence, package.join(licence)))?;
    shell.create_dir(into)?;
    Ok(cmd!(shell, "npm pack --silent {package} --pack-destination {into}").run()?)
}

fn manifest() -> String {
    let (version, licence) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE"));
    format!(
        r#"{{
  "name": "watershed-lineage",
  "version": "{version}",
  "description": "A data-lineage viewer, as a custom element",
  "license": "{licence}",
  "type": "module",
  "types": "./watershed.d.ts",
  "exports": {{ ".": {{ "types": "./watershed.d.ts", "default": "./index.js" }} }}
}}
"#
    )
}
