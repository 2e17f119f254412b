//! A local Neo4j with APOC, on loopback. Its jars come from Maven Central into `target/neo4j`, and are never shipped.

use std::{
    fs,
    io::{self, BufRead, BufReader},
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
};

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use crate::tools;

pub const PASSWORD: &str = "watershed";

const VERSION: &str = "5.26.30";
/// Later releases of APOC 5.26 have no `core` jar on Maven Central.
const APOC: &str = "org.neo4j.procedure:apoc-core:5.26.0:jar:core";

/// Kills Neo4j when its standard input closes, so that it cannot outlive its owner however that ends.
const LEASH: &str =
    r#"exec 3<&0; "$@" & server=$!; (trap '' INT; read _ <&3; kill -9 $server) >&- 2>&- & wait $server"#;

/// Killed when dropped.
pub struct Neo4j {
    home: PathBuf,
    pub port: u16,
    /// Lines for `neo4j.conf`, read at each start.
    pub settings: Vec<String>,
    pub java_options: Vec<&'static str>,
    pub has_apoc: bool,
    child: Option<Child>,
}

impl Neo4j {
    /// Not yet started. Its data is kept in `home`, and port 0 picks a free one.
    pub fn new(home: &Path, port: u16) -> Result<Self> {
        install()?;
        Ok(Self {
            home: home.to_owned(),
            port: TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?.port(),
            settings: Vec::new(),
            java_options: vec!["-Xmx2g"],
            has_apoc: true,
            child: None,
        })
    }

    pub fn url(&self) -> String {
        format!("bolt://127.0.0.1:{}", self.port)
    }

    /// Returns once it takes connections.
    pub fn start(&mut self) -> Result<()> {
        let (shell, home, jars) = (Shell::new()?, &self.home, jars());
        let plugins = if self.has_apoc { jars.join("plugins") } else { home.join("plugins") };
        let settings = [
            format!("server.bolt.listen_address=127.0.0.1:{}", self.port),
            format!("server.directories.plugins={}", plugins.display()),
            "server.http.enabled=false".to_owned(),
            "dbms.security.auth_enabled=true".to_owned(),
            "dbms.usage_report.enabled=false".to_owned(),
            "db.tx_log.preallocate=false".to_owned(),
        ];
        shell.write_file(home.join("conf/neo4j.conf"), [&settings, &self.settings[..]].concat().join("\n"))?;
        let class_path = std::env::join_paths([jars.join("lib/*"), plugins.join("*")])?;
        if !home.join("data").exists() {
            let admin =
                cmd!(shell, "java -cp {class_path} org.neo4j.cli.AdminTool dbms set-initial-password {PASSWORD}");
            admin.env("NEO4J_HOME", home).env("NEO4J_CONF", home.join("conf")).quiet().read()?;
        }
        let mut child = Command::new("sh")
            .args(["-c", LEASH, "sh", "java"])
            .args(&self.java_options)
            .args(["java.nio", "java.io", "sun.nio.ch"].map(|it| format!("--add-opens=java.base/{it}=ALL-UNNAMED")))
            .args(["-cp".as_ref(), &*class_path, "org.neo4j.server.CommunityEntryPoint".as_ref()])
            .arg(format!("--home-dir={}", home.display()))
            .arg(format!("--config-dir={}", home.join("conf").display()))
            .arg("--console-mode")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(home.join("stderr.log"))?)
            .spawn()?;
        let mut output = BufReader::new(child.stdout.take().expect("it is piped"));
        self.child = Some(child);
        let mut said = String::new();
        while !said.ends_with("Started.\n") {
            if output.read_line(&mut said)? == 0 {
                bail!("Neo4j did not start:\n{said}{}", fs::read_to_string(home.join("stderr.log"))?);
            }
        }
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        Ok(())
    }

    /// As a power cut would.
    pub fn kill(&mut self) {
        // Waiting closes its standard input first.
        self.child.take().iter_mut().for_each(|child| _ = child.wait());
    }
}

impl Drop for Neo4j {
    fn drop(&mut self) {
        self.kill();
    }
}

fn jars() -> PathBuf {
    crate::root().join("target/neo4j").join(VERSION)
}

pub fn install() -> Result<()> {
    let (shell, jars) = (Shell::new()?, jars());
    shell.change_dir(shell.create_dir(&jars)?);
    let turn = fs::File::create(jars.join("lock"))?;
    turn.lock()?;
    tools::java(&shell)?;
    if shell.path_exists("complete") {
        return Ok(());
    }
    tools::maven(&shell)?;
    let names = |group, artifact, version| {
        format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>")
    };
    let (own, neo4j) = (names("watershed", "local-neo4j", "1"), names("org.neo4j", "neo4j", VERSION));
    let dependencies = format!("<dependencies><dependency>{neo4j}</dependency></dependencies>");
    shell.write_file("pom.xml", format!("<project><modelVersion>4.0.0</modelVersion>{own}{dependencies}</project>"))?;
    // Neo4j needs Hadoop only to import Parquet, and this APOC, on finding part of it, stops a start with TLS.
    let wanted = ["-DincludeScope=runtime", "-DexcludeGroupIds=org.apache.hadoop"];
    cmd!(shell, "mvn -B -q dependency:copy-dependencies {wanted...} -DoutputDirectory=lib").read()?;
    cmd!(shell, "mvn -B -q dependency:copy -Dartifact={APOC} -DoutputDirectory=plugins").read()?;
    Ok(shell.write_file("complete", "")?)
}
