//! Times events from a file and over HTTP, reads beside them, and a large manifest, all into SQLite.
//!   cargo xtask bench-ingest [EVENTS [JOBS [SEED]]]

mod inputs;

use std::{
    fs,
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use inputs::Fleet;

const CLIENTS: usize = 32;
const PACED_RATE: usize = 2_000;
const SPELL: Duration = Duration::from_secs(10);
/// Between two reads, whether or not events are arriving.
const READER_PAUSE: Duration = Duration::from_millis(5);
const MANIFEST_BYTES: usize = 200_000_000;

fn main() -> Result<()> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<usize>().ok());
    let [events, jobs, seed] = [100_000, 2_000, 1].map(|default| numbers.next().unwrap_or(default));
    let (folder, mut random) =
        (Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-ingest"), Rng::with_seed(seed as u64));
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;

    let models =
        inputs::manifest(MANIFEST_BYTES, &mut random, BufWriter::new(fs::File::create(folder.join("manifest.json"))?))?;
    let (seconds, megabytes) = usual_import(&folder, "manifest.json", "manifest.db")?;
    println!("A 200 MB manifest of {models} models: {seconds:.2} s, {megabytes} MB");

    let (fleet, mut file) =
        (Fleet::new(jobs, &mut random), BufWriter::new(fs::File::create(folder.join("events.jsonl"))?));
    (0..events).try_for_each(|number| writeln!(file, "{}", fleet.event(number)))?;
    let size = file.into_inner()?.metadata()?.len() as usize / events;
    let (seconds, megabytes) = usual_import(&folder, "events.jsonl", "events.db")?;
    println!(
        "{events} events of {size} bytes from {jobs} jobs, in a file: {:.0} a second, {megabytes} MB",
        events as f64 / seconds
    );

    let mut child = watershed(&folder)
        .args(["serve", "--db", "events.db", "--port", "0", "--no-open"])
        .stdout(Stdio::piped())
        .spawn()?;
    let url =
        BufReader::new(child.stdout.take().context("it is piped")?).lines().next().context("it did not start")??;
    let outcome = over_http(&url, &fleet, events, jobs);
    child.kill()?;
    outcome
}

fn watershed(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_watershed"));
    command.current_dir(folder);
    command
}

/// The median of three, each into a new database.
fn usual_import(folder: &Path, file: &str, db: &str) -> Result<(f64, u64)> {
    let mut tries = (0..3).map(|_| import(folder, file, db)).collect::<Result<Vec<_>>>()?;
    println!("{file}: {:.2?} s", tries.iter().map(|it| it.0).collect::<Vec<_>>());
    tries.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(tries[1])
}

/// Gives its seconds and its peak memory.
fn import(folder: &Path, file: &str, db: &str) -> Result<(f64, u64)> {
    _ = fs::remove_file(folder.join(db));
    // Or the import's own wait for the disk would be for this file too.
    fs::File::open(folder.join(file))?.sync_all()?;
    let (started, mut peak) = (Instant::now(), 0);
    let mut child =
        watershed(folder).args(["import", file, "--db", db]).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = status.split("VmHWM:").nth(1).and_then(|it| it.split_whitespace().next()?.parse().ok()).unwrap_or(peak);
        thread::sleep(Duration::from_millis(10));
    }
    ensure!(child.wait()?.success(), "{file} was not imported");
    Ok((started.elapsed().as_secs_f64(), peak * 1_024 / 1_000_000))
}

fn over_http(url: &str, fleet: &Fleet, mut sent: usize, jobs: usize) -> Result<()> {
    read(url, jobs, SPELL / 5)?;
    println!(
        "\n| {CLIENTS} clients | Events a second | Commit, ms | Read, ms | Read p95, of idle |\n|---|--:|--:|--:|--:|"
    );
    let mut idle = None;
    for (title, rate) in [("Idle", 0), ("Paced", PACED_RATE), ("Flat out", PACED_RATE * 6)] {
        // Made beforehand, since the clients share the machine.
        let bodies: Vec<_> = (sent..sent + rate * SPELL.as_secs() as usize).map(|number| fleet.event(number)).collect();
        let (started, bodies) = (Instant::now(), &bodies);
        let (reads, commits) = thread::scope(|scope| {
            let clients: Vec<_> =
                (0..CLIENTS).map(|client| scope.spawn(move || send(url, bodies, client, started))).collect();
            (
                read(url, jobs, SPELL),
                clients.into_iter().map(|it| it.join().expect("a client does not panic")).collect::<Result<Vec<_>>>(),
            )
        });
        let (commits, reads) = (commits?.concat(), median_and_p95(reads?));
        let (rate, commits) = (commits.len() as f64 / started.elapsed().as_secs_f64(), median_and_p95(commits));
        let ratio = reads.1 / *idle.get_or_insert(reads.1);
        println!(
            "| {title} | {rate:.0} | {:.1} / {:.1} | {:.2} / {:.2} | {ratio:.2}x |",
            commits.0, commits.1, reads.0, reads.1
        );
        sent += bodies.len();
    }
    Ok(())
}

/// A client has whole runs, and sends each event when it is due or, if it is behind, at once. Gives their times.
fn send(url: &str, bodies: &[String], client: usize, started: Instant) -> Result<Vec<f64>> {
    let (agent, url, mut times) = (ureq::agent(), format!("{url}/api/v1/lineage"), Vec::new());
    let own = bodies.iter().enumerate().filter(|it| it.0 / 2 % CLIENTS == client);
    for (number, body) in own.take_while(|_| started.elapsed() < SPELL) {
        thread::sleep(SPELL.mul_f64(number as f64 / bodies.len() as f64).saturating_sub(started.elapsed()));
        let asked = Instant::now();
        io::copy(&mut agent.post(&url).send(body)?.body_mut().as_reader(), &mut io::sink())?;
        times.push(asked.elapsed().as_secs_f64() * 1e3);
    }
    Ok(times)
}

/// Five hops each way from tables at random.
fn read(url: &str, jobs: usize, spell: Duration) -> Result<Vec<f64>> {
    let (agent, started, mut random, mut times) = (ureq::agent(), Instant::now(), Rng::with_seed(7), Vec::new());
    while started.elapsed() < spell {
        thread::sleep(READER_PAUSE);
        let (request, asked) =
            (agent.get(format!("{url}/api/v1/graph?focus={}", inputs::table(random.usize(..jobs)))), Instant::now());
        io::copy(&mut request.header("accept-encoding", "identity").call()?.body_mut().as_reader(), &mut io::sink())?;
        times.push(asked.elapsed().as_secs_f64() * 1e3);
    }
    Ok(times)
}

fn median_and_p95(mut times: Vec<f64>) -> (f64, f64) {
    times.sort_by(f64::total_cmp);
    let at = |share: f64| times.get((times.len() as f64 * share) as usize).copied().unwrap_or_default();
    (at(0.5), at(0.95))
}
