//! Saved views, over HTTP.

use serde_json::{Value, json};

use crate::support::*;

fn save(caller: &Caller, name: &str, frozen: bool, view: Value) -> String {
    let (status, entry) = caller.post("views", &json!({"name": name, "frozen": frozen, "view": view}));
    assert_eq!(status, 201, "{entry}");
    entry["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_live_view_follows_the_estate_a_frozen_one_does_not_and_both_outlive_the_companion() {
    let desk = Desk::new();
    desk.write("graph.csv", "source,target\na,b\nb,c").run(&["import", "graph.csv", "--db", "db"]);
    let companion = desk.serve(&["serve", "--db", "db"]);
    let [live, frozen] =
        [false, true].map(|frozen| save(&companion.with(&[]), "Before", frozen, json!({"focus": "a", "down": 1})));
    drop(companion);
    desk.write("graph.csv", "source,target\na,z").run(&["import", "graph.csv", "--db", "db"]);

    let companion = desk.serve(&["serve", "--db", "db"]);
    assert_eq!(
        [&live, &frozen].map(|id| companion.get(&format!("views/{id}")).1["view"]["frozen"].clone()),
        [json!(null), json!(frozen)]
    );
    let ask = |more: &str| companion.get(&format!("graph?focus=a&{more}")).1;
    assert_eq!([ask("down=1"), ask(&format!("down=1&frozen={frozen}"))].map(|it| edges(&it)), ["a>z", "a>b"]);
    assert_eq!(ask(&format!("down=2&frozen={frozen}"))["gaps"][0]["stage"], "snapshot");

    assert_eq!(companion.with(&[]).delete(&format!("views/{frozen}")), 204);
    assert!(ask(&format!("frozen={frozen}"))["error"].as_str().unwrap().contains("no such saved view"));
    assert_eq!(companion.get("views").1.as_array().unwrap().len(), 1);
}

#[test]
fn a_restricted_reader_gets_no_more_of_a_saved_view_than_of_the_estate() {
    let desk = Desk::new();
    let companion = desk.serve_secrets();
    let (admin, analyst, secret) =
        (companion.bearing(ADMIN), companion.bearing(ANALYST), "postgres://vault:5432/salaries");
    let steps = json!([{"verb": "expand", "id": secret, "direction": "upstream"}, {"verb": "close", "id": "group:schema=vault"}]);
    let camera = json!({"card": secret, "x": 0, "y": 0, "zoom": 1, "rate": 1});
    let wide = save(
        &admin,
        "Where salaries go",
        true,
        json!({"focus": "c", "actions": steps, "selected": secret, "camera": camera}),
    );
    let views = [
        json!({"focus": "salaries"}),
        json!({"select": "salaries+,c"}),
        json!({"focus": "c", "up": 0, "hide": ["salaries"]}),
        json!({"select": "c", "hide": ["parent:payroll"]}),
        json!({"select": "a+"}),
    ];
    let naming = views.map(|view| save(&admin, "n", true, view));
    let again = json!({"focus": "c", "up": 0, "hide": ["salaries"], "frozen": naming[2]});
    let naming = [&naming[..], &[save(&admin, "n", true, again)]].concat();
    let open = save(&admin, "Just c", false, json!({"select": "c"}));

    assert_eq!(analyst.get("views").1.as_array().unwrap().iter().map(|it| &it["id"]).collect::<Vec<_>>(), [&open]);
    for id in naming {
        assert_eq!(
            [format!("views/{id}"), format!("overview?frozen={id}")].map(|route| analyst.get(&route).0),
            [404; 2]
        );
    }
    for route in [
        "views/",
        "graph?focus=c&format=packed&frozen=",
        "graph?frozen=",
        "search?q=sal&frozen=",
        "asset?id=publish&frozen=",
    ] {
        let (status, reply) = analyst.get(&format!("{route}{wide}"));
        let tells = ["salaries", "vault", "payroll", "pins"].iter().any(|word| reply.to_string().contains(word));
        assert!(status == 200 && !tells, "{route}: {reply}");
    }
    assert_eq!(analyst.get(&format!("graph?focus=c&frozen={wide}")).1["gaps"][0]["reason"], "restricted");
    assert_eq!(analyst.delete(&format!("views/{open}")), 403);
}

#[test]
fn a_view_that_cannot_be_opened_is_not_saved() {
    let companion = Desk::new().serve(&["serve", &example("graph.csv")]);
    for (name, view, cause) in [
        (" ", json!({"select": "*"}), "needs a name"),
        ("n", json!({}), "`focus` or `select`"),
        ("n", json!({"focus": "nothing"}), "no asset is named"),
        ("n", json!({"select": "*", "version": 2}), "version 2"),
    ] {
        let (status, problem) = companion.with(&[]).post("views", &json!({"name": name, "view": view}));
        assert!(status >= 400 && problem["error"].as_str().unwrap().contains(cause), "{problem}");
    }
    assert_eq!(companion.get("views").1, json!([]));
}

#[test]
fn a_stored_view_of_the_first_version_opens_with_its_cards_where_they_were_and_a_newer_one_is_refused() {
    let desk = Desk::new();
    let companion = desk.write("graph.csv", "source,target\nx,y").serve(&["serve", "graph.csv", "--views", "views.db"]);
    save(&companion.with(&[]), "First", false, json!({"select": "*"}));
    let record = json!({"version": 1, "name": "Old", "author": null, "saved_at": "2026-03-01T00:00:00Z", "named": [""], "shown": [""],
        "view": {"version": 1, "select": "*", "frozen": "old"}});
    let node = |id| json!({"id": id, "name": id, "kind": "table", "owners": [], "tags": [], "status": "healthy", "hops": 0, "hidden": {"upstream": 0, "downstream": 0}});
    let places = [("a".to_owned(), 3, 500), ("b".to_owned(), 5, -70)];
    let kept = json!({"places": places, "answer": {"assets": [node("a"), node("b")], "edges": [{"from": "a", "to": "b", "kind": "flow"}], "gaps": []}});
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    serde_json::to_writer(&mut gzip, &kept).unwrap();
    let insert = "INSERT INTO views VALUES ('old', ?, ?), ('new', '{\"version\": 2}', NULL)";
    rusqlite::Connection::open(desk.path("views.db"))
        .unwrap()
        .execute(insert, (record.to_string(), gzip.finish().unwrap()))
        .unwrap();

    let view: scene::Saved = serde_json::from_value(companion.get("views/old").1["view"].take()).unwrap();
    let packed: model::Packed =
        serde_json::from_value(companion.get(&format!("graph?{}&format=packed", view.view.query())).1).unwrap();
    let pins = postcard::from_bytes(&packed.pins).ok();
    assert_eq!(scene::Composer::compose(packed.into_answer().unwrap().into(), pins, &view.view).pins(), places);
    assert!(companion.get("views/new").1["error"].as_str().unwrap().contains("it has version 2"));
}
