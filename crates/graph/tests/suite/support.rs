use graph::{ReadError, memory::Memory};
use model::{Answer, Attributes, Basis, Claim, Name, Query, Run, Scope, Time};

pub fn at(seconds: i64) -> Time {
    Time::from_seconds(seconds)
}

/// `name`, or `namespace|name`.
pub fn name(text: &str) -> Name {
    let (namespace, name) = text.split_once('|').unwrap_or(("", text));
    Name::dataset(namespace, name)
}

/// A declaration of edges such as `a>b b>c`; a lone name is an asset without any.
pub fn declared(scope: &str, seconds: i64, edges: &str) -> Claim {
    let mut claim = Claim::new(Scope::new("declared", &[scope]), scope, at(seconds), Basis::Declared);
    for chain in edges.split_whitespace() {
        let ends: Vec<u32> = chain.split('>').map(|end| claim.mention(name(end), Attributes::default())).collect();
        ends.windows(2).for_each(|pair| claim.flow(pair[0], pair[1]));
    }
    claim
}

/// An event of the job `j`, with edges as in [`declared`].
pub fn event(run: &str, seconds: i64, version: Option<&str>, completed: bool, edges: &str) -> Claim {
    let run = Run { id: run.into(), completed, exact: false };
    Claim {
        scope: Scope::new("runs", &["j"]),
        basis: Basis::Observed(run),
        version: version.map(Into::into),
        ..declared("j", seconds, edges)
    }
}

/// One write for each claim.
pub fn store(claims: impl IntoIterator<Item = Claim>) -> Memory {
    let mut memory = Memory::default();
    claims.into_iter().for_each(|claim| _ = memory.add(vec![claim], &mut |_, _| ()));
    memory
}

pub fn ask(memory: &Memory, query: &Query) -> Result<Answer, ReadError> {
    let estate = memory.estate();
    pollster::block_on(graph::read(query, &estate, &estate))
}

pub fn everything(memory: &Memory, seconds: Option<i64>) -> Answer {
    let mut query = Query::select("*");
    query.moment.at = seconds.map(at);
    ask(memory, &query).unwrap()
}

pub fn edges(answer: &Answer) -> String {
    answer.edges.iter().map(|edge| format!("{}>{}", edge.from, edge.to)).collect::<Vec<_>>().join(" ")
}

pub fn ids(answer: &Answer) -> String {
    answer.assets.iter().map(|node| node.asset.id.as_str()).collect::<Vec<_>>().join(" ")
}
