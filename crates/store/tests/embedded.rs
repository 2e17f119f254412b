//! The SQLite file against memory, which is its twin.

use std::path::Path;

use model::{Answer, Attributes, Basis, Claim, Name, Query, Run, Scope, Time};
use store::{Missing, Origin, Store};

fn ask(store: &Store, at: Option<i64>) -> Answer {
    let mut query = Query::select("*");
    query.moment.at = at.map(Time::from_seconds);
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(store.answer(&query)).unwrap()
}

fn add(store: &Store, claim: &Claim) -> usize {
    store.add(vec![claim.clone()], Origin::Stream, &mut |_, _| ()).unwrap().added
}

fn random_claim(random: &mut fastrand::Rng) -> Claim {
    let name = |random: &mut fastrand::Rng| {
        Name::dataset(
            ["", "hive", "hive://x", "hive://y"][random.usize(..4)],
            ["a", "A", "b", "'\0\"é"][random.usize(..4)],
        )
    };
    let run = Run { id: random.u8(..3).to_string(), completed: true, exact: false };
    let (family, basis) = if random.bool() { ("declared", Basis::Declared) } else { ("runs", Basis::Observed(run)) };
    let mut claim = Claim::new(Scope::new(family, &[]), "test", Time::from_seconds(random.i64(1..6)), basis);
    claim.version = claim.run().map(|_| random.u8(..2).to_string());
    for _ in 0..3 {
        let tags = Some(vec![random.alphabetic().to_string()]);
        claim.mention(name(random), Attributes { tags, ..Attributes::default() });
        claim.flow(random.u32(..3), random.u32(..3));
    }
    claim.mentions[0].aliases.extend((random.u8(..5) == 0).then(|| name(random)));
    claim
}

#[test]
fn a_file_gives_the_answers_of_memory_while_followed_and_when_reopened() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..40 {
        let (mut random, path) = (fastrand::Rng::with_seed(seed), folder.path().join(format!("{seed}.db")));
        let (memory, writer) = (Store::in_memory(), Store::open(&path, Missing::Create).unwrap());
        let follower = Store::open(&path, Missing::Refuse).unwrap();
        for _ in 0..8 {
            let claim = random_claim(&mut random);
            assert_eq!((add(&memory, &claim), add(&writer, &claim), add(&writer, &claim)), (1, 1, 0));
            assert_eq!(ask(&follower, None), ask(&memory, None), "seed {seed}");
        }
        let reopened = Store::open(&path, Missing::Refuse).unwrap();
        for at in [None, Some(2), Some(4)] {
            assert_eq!(ask(&reopened, at), ask(&memory, at), "seed {seed} at {at:?}");
        }
    }
}

#[test]
fn a_write_that_stops_halfway_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder.path().join("lineage.db"), Missing::Create).unwrap();
    let claim = random_claim(&mut fastrand::Rng::with_seed(1));
    let interrupted = std::thread::scope(|scope| {
        scope.spawn(|| store.add(vec![claim.clone()], Origin::Stream, &mut |_, _| panic!("stop"))).join()
    });
    assert!(interrupted.is_err() && ask(&store, None).assets.is_empty());
    assert_eq!(add(&store, &claim), 1);
}

#[test]
fn other_files_are_refused_and_left_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |path: &Path, missing| {
        let before = std::fs::read(path).ok();
        let error = Store::open(path, missing).err().unwrap().to_string();
        assert!(std::fs::read(path).ok() == before && error.contains(path.to_str().unwrap()), "{error}");
        error
    };
    let [absent, text, foreign, newer] = ["absent", "text", "foreign", "newer"].map(|name| folder.path().join(name));
    std::fs::write(&text, "source,target\n".repeat(100)).unwrap();
    rusqlite::Connection::open(&foreign).unwrap().execute("CREATE TABLE mine (x)", []).unwrap();
    drop(Store::open(&newer, Missing::Create).unwrap());
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 2).unwrap();

    assert!(refusal(&absent, Missing::Refuse).contains("no such file"));
    assert!(refusal(&text, Missing::Create).contains("not a database"));
    assert!(refusal(&foreign, Missing::Create).contains("not a Watershed database"));
    assert!(refusal(&newer, Missing::Create).contains("format version 2"));
}
