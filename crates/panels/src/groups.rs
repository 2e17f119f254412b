//! The menu that chooses what to group by. Groups nest in the order chosen.

use leptos::prelude::*;
use scene::{ALL_GROUPS, Action, Grouping, Icon, controls::Command};

use crate::{Ui, menu::Menu};

pub fn view(ui: Ui) -> AnyView {
    let chosen =
        Memo::new(move |_| ui.state.read().group.iter().copied().filter(|&by| by != Grouping::Job).collect::<Vec<_>>());
    let names = move |between| chosen.read().iter().map(|by| by.as_str()).collect::<Vec<_>>().join(between);
    let summary = move || match names(", ") {
        none if none.is_empty() => "Group".to_owned(),
        names => format!("By {names}"),
    };
    let choice = move |by: Grouping| {
        let toggle = move |_| {
            let mut group = ui.state.get().group;
            match group.iter().position(|&it| it == by) {
                Some(at) => _ = group.remove(at),
                None => group.insert(if by == Grouping::Job { group.len() } else { chosen.read().len() }, by),
            }
            ui.send(Command::Group(group));
        };
        let level = move || {
            chosen.with(|all| {
                all.iter().position(|&it| it == by).filter(|_| all.len() > 1).map(|at| format!("level {}", at + 1))
            })
        };
        view! {
            <label class="choice">
                <input type="checkbox" prop:checked=move || ui.state.read().group.contains(&by) on:change=toggle />
                {["Platform", "Schema", "Owner", "Tag", "Parent job"][by as usize]}
                <small>{level}</small>
            </label>
        }
    };
    let counts =
        move || ui.shown.read().as_ref().map_or((0, 0), |it| (it.summary.open_groups, it.summary.closed_groups));
    let all = move |action: fn(String) -> Action| move |_| ui.send(Command::Act(action(ALL_GROUPS.to_owned())));
    let (label, is_on) = (Signal::derive(summary), Signal::derive(move || !chosen.read().is_empty()));
    Menu { id: "groups", path: Icon::Folder.path(), title: "Group the assets", label, is_on }.view(move || {
        view! {
            {Grouping::ALL.map(choice)}
            <p class="quiet" hidden=move || chosen.read().is_empty() || counts() != (0, 0)>{move || format!("No asset here has any {}.", names(" or "))}</p>
            <div class="buttons">
                <button class="button" disabled=move || counts().1 == 0 on:click=all(Action::Open)>"Open all"</button>
                <button class="button" disabled=move || counts().0 == 0 on:click=all(Action::Close)>"Close all"</button>
            </div>
        }
        .into_any()
    })
}
