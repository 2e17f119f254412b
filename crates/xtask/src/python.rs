//! The real producers that tests feed a companion with, in a virtual environment under `target/python`.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools;

/// Gives the folder of its programs.
pub fn install() -> Result<PathBuf> {
    let (shell, home) = (Shell::new()?, crate::root().join("target/python"));
    let (wanted, installed) = (crate::root().join("tests/producers/requirements.txt"), home.join("requirements.txt"));
    if shell.read_file(&installed).ok() != Some(shell.read_file(&wanted)?) {
        tools::python(&shell)?;
        cmd!(shell, "python3 -m venv --clear {home}").run()?;
        cmd!(shell, "{home}/bin/pip install --quiet --no-compile --disable-pip-version-check -r {wanted}").run()?;
        shell.copy_file(wanted, installed)?;
    }
    Ok(home.join("bin"))
}
