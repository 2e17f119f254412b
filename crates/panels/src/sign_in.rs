//! The way in, when the companion has asked who the reader is.

use leptos::prelude::*;
use model::Problem;
use scene::controls::Command;

use crate::Ui;

pub fn view(ui: Ui, problem: &Problem) -> Option<AnyView> {
    if problem.sign_in.as_ref()? == "oidc" {
        // A provider refuses to be framed, and a host's page must stay where it is.
        let link = ui.controls().link().unwrap_or_default().replacen("/?", "/auth/login?", 1);
        let target = if ui.may_take_focus { "_self" } else { "_blank" };
        return Some(
            view! {
                <div class="buttons">
                    <a class="button" href=link target=target>"Sign in"</a>
                    <button class="button" on:click=move |_| ui.send(Command::Reload)>"Try again"</button>
                </div>
            }
            .into_any(),
        );
    }
    let token = RwSignal::new(String::new());
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        ui.controls().sign_in(token.get().trim());
    };
    // Only the companion's own page may be trusted with a token.
    ui.may_take_focus.then(|| {
        view! {
            <form class="inline buttons" on:submit=submit>
                <label class="field">
                    <input type="password" required aria-label="Access token" placeholder="Access token" on:input:target=move |event| token.set(event.target().value()) />
                </label>
                <button class="button">"Sign in"</button>
            </form>
        }
        .into_any()
    })
}
