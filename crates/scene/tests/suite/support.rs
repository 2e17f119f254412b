//! Views over a real in-memory store, asked as the viewer asks.

use graph::memory::Memory;
use model::{
    Attributes, Basis, Claim, Context, Evidence, EvidenceKind, Name, Outcome, Query, Scope, Sides, Table, Time,
};
use scene::{Action, Composer, Scene, ViewState};

/// Chains such as `a>j:load>b`, where `j:` marks a job and a final `!` a failing asset.
pub fn estate(chains: &str) -> Memory {
    let mut claim = Claim::new(Scope::new("test", &[]), "test", Time::default(), Basis::Declared);
    for chain in chains.split_whitespace() {
        let mut previous = None;
        for word in chain.split('>') {
            let bare = word.trim_end_matches('!');
            let name = bare.strip_prefix("j:").map_or_else(|| Name::dataset("", bare), |job| Name::job("", job));
            let asset = claim.mention(name, Attributes::default());
            if bare != word {
                claim.attest(
                    asset,
                    Evidence::new(EvidenceKind::Run, "run", Outcome::Failed, claim.at, &Context::default()),
                );
            }
            previous.replace(asset).into_iter().for_each(|from| claim.flow(from, asset));
        }
    }
    let mut memory = Memory::default();
    memory.add(vec![claim], &mut |_, _| ()).unwrap();
    memory
}

pub fn answer(memory: &Memory, state: &ViewState) -> Table {
    let (estate, query) = (memory.estate(), Query::from_parameters(&state.query()).unwrap());
    let packed = Table::from(pollster::block_on(graph::read(&query, &estate, &estate)).unwrap()).pack();
    Table::unpack(&packed.text, &packed.numbers).unwrap()
}

pub fn compose(composer: &mut Composer, memory: &Memory, state: &ViewState) -> Scene {
    composer.set_answer(answer(memory, state), None, state).unwrap();
    let arranged = composer.arrange(state);
    composer.scene(arranged)
}

pub fn open(chains: &str, state: &ViewState) -> Scene {
    compose(&mut Composer::default(), &estate(chains), state)
}

pub fn focus(asset: &str, hops: u32) -> ViewState {
    ViewState { focus: Some(asset.into()), depth: Sides::from_fn(|_| hops), ..ViewState::default() }
}

pub fn everything() -> ViewState {
    ViewState { select: Some("*".into()), fold: false, ..ViewState::default() }
}

pub fn with(mut state: ViewState, action: Action) -> ViewState {
    state.push(action);
    state
}

pub fn card<'a>(scene: &'a Scene, name: &str) -> &'a scene::Card {
    &scene.cards[scene.find(name).unwrap() as usize]
}

pub fn picture(scene: &Scene) -> Vec<(String, i32, i32)> {
    (0..).zip(&scene.cards).map(|(at, card)| (scene.id(at).to_owned(), card.column, card.y)).collect()
}

pub fn random_chains(random: &mut fastrand::Rng) -> String {
    let mut end = |hub: u8| if random.u8(..10) < hub { random.u32(..2) } else { random.u32(..60) };
    let name = |at: u32| format!("{}s{}.n{at}", if at % 7 == 6 { "j:" } else { "" }, at % 5);
    (0..90).map(|_| format!("{}>{} ", name(end(4)), name(end(1)))).collect::<String>() + "s0.n0"
}
