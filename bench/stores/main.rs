//! Times five hops each way from both companions, over HTTP, beside Neo4j's bare statement.
//!   cargo xtask bench-stores [ASSETS [SEED]]

mod estate;

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    path::Path,
    process::{Child, Command, Stdio},
    time::Instant,
};

use anyhow::{Context as _, Result, ensure};
use estate::Estate;
use fastrand::Rng;
use model::{Answer, Caps};
use xtask::neo4j::{Neo4j, PASSWORD};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The fastest that was found for the ids, the edges between them, and the counts of unshown neighbours.
const BARE: &str = "
    MATCH (seed:WatershedAsset {id: $id})
    UNWIND ['<FLOWS_TO', 'FLOWS_TO>'] AS filter
    CALL apoc.path.expandConfig(seed, {relationshipFilter: filter, uniqueness: 'NODE_GLOBAL', maxLevel: 5, limit: $limit})
    YIELD path
    WITH last(nodes(path)) AS n
    RETURN collect([id(n), n.id, [(n)<-[:FLOWS_TO]-(m) | id(m)], COUNT { (n)-[:FLOWS_TO]->() }]) AS entries";

/// Reads the written graph as if it were someone else's.
const MAPPING: &str = "
    [mapping]
    points_downstream = ['FLOWS_TO']
    nodes = [{ label = 'WatershedAsset', id = 'id', name = 'name', kind = 'kind' }]";

/// Title, and the least and most assets in an answer.
const SIZES: [(&str, usize, usize); 3] = [("1 to 30", 1, 30), ("31 to 300", 31, 300), ("301 to 1,000", 301, 1_000)];

/// For each size. The same number of other foci warms everything up first.
const FOCI: usize = 1_000;
const HUB_ROUNDS: usize = 15;
const STARTS: usize = 7;

struct Companion {
    child: Child,
    url: String,
    agent: ureq::Agent,
    start_seconds: f64,
}

fn main() -> Result<()> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<usize>().ok());
    let (assets, seed) = (numbers.next().unwrap_or(1_000_000), numbers.next().unwrap_or(1));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bench-{assets}-{seed}"));
    fs::create_dir_all(&folder)?;
    let mut random = Rng::with_seed(seed as u64);
    let estate = Estate::new(assets, &mut random);
    println!("{} assets, {} edges, seed {seed}", estate.ids.len(), estate.edges.len());

    let mut neo4j = Neo4j::new(&folder.join("neo4j"), 0)?;
    neo4j.java_options = vec!["-Xms3g", "-Xmx3g"];
    neo4j.settings.push("server.memory.pagecache.size=2g".to_owned());
    let url = neo4j.url();
    let (embedded, through) = (["--db", "lineage.db"], ["--db", "lineage.db", "--neo4j", &url]);
    if !folder.join("imported").exists() {
        estate.write(fs::File::create(folder.join("estate.json"))?)?;
        timed(watershed(&folder).args(["import", "estate.json"]).args(embedded))?;
        fs::write(folder.join("imported"), "")?;
    }
    let starts = (0..STARTS).map(|_| Ok(Companion::start(&folder, &embedded)?.start_seconds));
    let (usual_start, slowest_start) = median_and_p95(starts.collect::<Result<_>>()?);
    neo4j.start()?;
    timed(watershed(&folder).arg("relay").args(through))?;

    let companions = [Companion::start(&folder, &embedded)?, Companion::start(&folder, &through)?];
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let graph = neo4rs::Graph::new(&url, "neo4j", PASSWORD)?;
    let bare = |id: &str| {
        runtime.block_on(async {
            let query = neo4rs::query(BARE).param("id", id).param("limit", Caps::default().side as i64 + 2);
            let mut rows = graph.execute_read(query).await?;
            ensure!(rows.next().await?.is_some() && rows.next().await?.is_none());
            Ok(())
        })
    };

    let mut cases: Vec<_> = SIZES.iter().map(|size| size.0).zip(foci(&estate, &companions, &mut random)?).collect();
    cases.push((
        "Hubs, cut at 10,000",
        estate.ids[..Estate::HUBS].iter().cycle().take(2 * HUB_ROUNDS * Estate::HUBS).collect(),
    ));
    println!(
        "\n| Assets in the answer | Bare Neo4j | Embedded | Faster by | Through Neo4j | Of bare |\n|---|--:|--:|--:|--:|--:|"
    );
    let mut body = Vec::new();
    for is_warm in [false, true] {
        for (title, foci) in &cases {
            let mut times = [(); 3].map(|()| Vec::new());
            for id in foci.iter().skip(is_warm.into()).step_by(2) {
                // In a random order, since whichever of Neo4j's two goes second finds the processor's caches warm.
                let mut order = [0, 1, 2];
                random.shuffle(&mut order);
                for contender in order {
                    let started = Instant::now();
                    if contender == 0 {
                        bare(id)?
                    } else {
                        companions[contender - 1].fetch(id, &mut body)?
                    }
                    times[contender].push(started.elapsed().as_secs_f64() * 1e3);
                }
            }
            let [bare, embedded, through] = times.map(median_and_p95);
            let cell = |(median, p95): (f64, f64)| format!("{median:.2} / {p95:.2}");
            if is_warm {
                let (faster, slower) = (bare.0 / embedded.0, through.0 / bare.0);
                println!(
                    "| {title} | {} | {} | {faster:.1}x | {} | {slower:.2}x |",
                    cell(bare),
                    cell(embedded),
                    cell(through)
                );
            }
        }
    }
    println!("\nMedian / p95 in ms. The embedded companion {}.", companions[0].peak());
    println!("It started in {usual_start:.2} s, the median of {STARTS} starts; the slowest took {slowest_start:.2} s.");

    fs::write(folder.join("mapping.toml"), MAPPING)?;
    let mapped = Companion::start(&folder, &["--config", "mapping.toml", "--neo4j", &url])?;
    other_requests([&companions[0], &companions[1], &mapped], cases[2].1[0])
}

fn other_requests(companions: [&Companion; 3], id: &str) -> Result<()> {
    let name = model::split_name(id).1;
    println!("\n| Median ms | Embedded | Through Neo4j | Mapped |\n|---|--:|--:|--:|");
    for (title, route) in [
        ("Open 301 to 1,000 assets by id", format!("graph?focus={id}")),
        ("The same by name", format!("graph?focus={name}")),
        ("Details of the largest hub", "asset?id=project_0.core.orders_orders_0".to_owned()),
        ("Search, with one match", format!("search?q={name}")),
        ("Search, with all matching", "search?q=o".to_owned()),
        ("Search, with three words", "search?q=marts+cust+pay".to_owned()),
        ("Search, misspelt", "search?q=custmoers+invocies".to_owned()),
        ("Complete a selector", "complete?q=2%2Borders_cust".to_owned()),
        ("Filter by status", "graph?select=status:failing".to_owned()),
        ("The start screen", "overview".to_owned()),
    ] {
        print!("| {title} |");
        for companion in companions {
            let times = (0..5).map(|_| {
                let started = Instant::now();
                companion.get(&route, &mut Vec::new()).map(|()| started.elapsed().as_secs_f64() * 1e3)
            });
            print!(" {:.1} |", median_and_p95(times.collect::<Result<_>>()?).0);
        }
        println!();
    }
    Ok(())
}

/// Random foci for each size. Both companions must give the same answer for each that warms them up.
fn foci<'e>(estate: &'e Estate, companions: &[Companion; 2], random: &mut Rng) -> Result<Vec<Vec<&'e String>>> {
    let (mut foci, mut body, mut other) = (vec![Vec::new(); SIZES.len()], Vec::new(), Vec::new());
    for _ in 0..100 * FOCI {
        let id = &estate.ids[random.usize(..estate.ids.len())];
        companions[0].fetch(id, &mut body)?;
        let count = serde_json::from_slice::<Answer>(&body)?.assets.len();
        let size = SIZES.iter().position(|size| (size.1..=size.2).contains(&count));
        if let Some(foci) = size.map(|size| &mut foci[size]).filter(|foci| foci.len() < 2 * FOCI) {
            if foci.len() % 2 == 0 {
                companions[1].fetch(id, &mut other)?;
                ensure!(body == other, "the stores disagree about {id}");
            }
            foci.push(id);
        }
        if foci.iter().all(|foci| foci.len() == 2 * FOCI) {
            break;
        }
    }
    ensure!(foci.iter().all(|foci| foci.len() > 1), "the estate is too small to have answers of every size");
    Ok(foci)
}

fn median_and_p95(mut times: Vec<f64>) -> (f64, f64) {
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], times[times.len() * 95 / 100])
}

fn watershed(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_watershed"));
    command.current_dir(folder).env("NEO4J_PASSWORD", PASSWORD);
    command
}

fn timed(command: &mut Command) -> Result<()> {
    let started = Instant::now();
    ensure!(command.status()?.success(), "{command:?} failed");
    println!("  in {:.0} s", started.elapsed().as_secs_f64());
    Ok(())
}

impl Companion {
    fn start(folder: &Path, stores: &[&str]) -> Result<Self> {
        let started = Instant::now();
        let mut child = watershed(folder)
            .args(["serve", "--port", "0", "--no-open"])
            .args(stores)
            .stdout(Stdio::piped())
            .spawn()?;
        let url =
            BufReader::new(child.stdout.take().expect("it is piped")).lines().next().context("it did not start")??;
        // Bolt is not compressed either.
        let agent = ureq::Agent::config_builder().accept_encoding("identity").proxy(None).build().into();
        Ok(Self { child, url, agent, start_seconds: started.elapsed().as_secs_f64() })
    }

    fn fetch(&self, id: &str, body: &mut Vec<u8>) -> Result<()> {
        self.get(&format!("graph?focus={id}"), body)
    }

    fn get(&self, route: &str, body: &mut Vec<u8>) -> Result<()> {
        body.clear();
        self.agent.get(format!("{}/api/v1/{route}", self.url)).call()?.body_mut().as_reader().read_to_end(body)?;
        Ok(())
    }

    fn peak(&self) -> String {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
        kilobytes.map_or("its memory is measured on Linux only".into(), |it| {
            format!("held {} MB at most", it * 1_024 / 1_000_000)
        })
    }
}

impl Drop for Companion {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
