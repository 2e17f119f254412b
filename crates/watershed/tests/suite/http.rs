use std::{thread, time::Duration};

use crate::support::*;

pub fn eventually(companion: &Companion, expected: &str) {
    let is_served = (0..200).any(|_| {
        thread::sleep(Duration::from_millis(50));
        edges(&companion.get("graph").1) == expected
    });
    assert!(is_served, "{expected} was never served");
}

#[test]
fn http_and_the_command_line_give_one_answer() {
    let (desk, shop) = (Desk::new(), example("dbt/shop"));
    let companion = desk.serve(&["serve", &shop]);
    let mut expected = desk.query(&["2+orders+1", "--from", &shop]);
    assert_eq!(companion.get("graph?select=2%2Borders%2B1"), (200, expected.clone()));
    expected["focus"] = "snowflake/analytics.marts.orders".into();
    assert_eq!(companion.get("graph?focus=orders&up=2&down=1"), (200, expected));
}

#[test]
fn refusals_have_a_status_a_cause_and_candidates() {
    let companion = Desk::new().serve(&["serve", &example("graph.csv")]);
    for (route, status, cause, candidates) in [
        ("graph?focus=orders", 409, "names 2 assets", 2),
        ("graph?focus=revnue", 404, "no asset is named", 1),
        ("graph?focus=revenue&up=-1", 400, "parameter `up`", 0),
        ("graph?select=a,", 400, "at character 3", 0),
        ("search", 400, "`q` is missing", 0),
        ("nothing", 404, "openapi.json", 0),
    ] {
        let (got, problem) = companion.get(route);
        assert_eq!((got, list(&problem, "candidates").len()), (status, candidates), "{route}");
        assert!(problem["error"].as_str().unwrap().contains(cause), "{problem}");
    }
}

#[test]
fn the_description_lists_working_routes_and_all_the_schemas_that_it_uses() {
    let desk = Desk::new();
    let companion = desk.serve(&["serve", &example("graph.csv"), "--db", "db"]);
    let description = companion.get("openapi.json").1;
    assert_eq!(description["paths"].as_object().unwrap().len(), 21);
    let view = companion.with(&[]).post("views", &serde_json::json!({"name": "n", "view": {"select": "*"}})).1;
    for (path, _) in description["paths"].as_object().unwrap().iter().filter(|path| path.1.get("get").is_some()) {
        let parameters =
            if path.ends_with("imports") { "" } else { "id=revenue&q=r&from=revenue&to=revenue&since=2026-01-01" };
        let route = path.trim_start_matches("/api/v1/").replace("{id}", view["id"].as_str().unwrap());
        assert_eq!(companion.get(&format!("{route}?{parameters}")).0, 200, "{path}");
    }
    for reference in description.to_string().split("\"$ref\":\"#").skip(1) {
        assert!(description.pointer(reference.split('"').next().unwrap()).is_some(), "{reference:.60}");
    }
}

#[test]
fn only_loopback_host_names_are_answered_and_no_other_origin_may_read() {
    let companion = Desk::new().serve(&["serve", &example("graph.csv")]);
    assert!(companion.url.starts_with("http://127.0.0.1:"));
    for (host, status) in
        [("localhost:9000", 200), ("[::1]", 200), ("example.com", 403), ("localhost.example.com", 403)]
    {
        let request = ureq::get(format!("{}/api/v1/graph", companion.url))
            .header("host", host)
            .header("origin", "https://example.com");
        let response = request.config().http_status_as_error(false).build().call().unwrap();
        assert_eq!(response.status(), status, "{host}");
        assert!(!response.headers().contains_key("access-control-allow-origin"));
    }
}

#[test]
fn a_changed_file_is_reloaded_and_a_broken_one_is_not() {
    let desk = Desk::new();
    let companion =
        desk.write("other.csv", "source,target\na,b").write("graph.csv", "source,target\nb,c").serve(&["serve", "."]);
    desk.write("graph.csv", "source,tar");
    thread::sleep(Duration::from_millis(800));
    eventually(&companion, "a>b b>c");
    desk.write("graph.csv", "source,target\na,c");
    eventually(&companion, "a>b a>c");
}

#[test]
fn a_running_companion_sees_an_import_at_once() {
    let desk = Desk::new();
    let companion = desk.write("graph.csv", "source,target\na,b").serve(&["serve", "--db", "db"]);
    assert_eq!(companion.get("overview").1["assets"], 0);
    assert_eq!(
        desk.run(&["import", "graph.csv", "--db", "db"]).out,
        "Imported 2 assets and 1 edge from 1 file into db.\n"
    );
    assert_eq!(edges(&companion.get("graph").1), "a>b");
}
