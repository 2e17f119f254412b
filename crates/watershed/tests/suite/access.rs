//! Who may ask, and what they get. JWTs and OIDC are in the browser suite, with a real provider.

use serde_json::json;

use crate::support::*;

const READ: &str = "a-token-that-reads-0123";

#[test]
fn listening_beyond_loopback_takes_a_way_to_sign_in_and_a_bad_setting_is_named() {
    let desk = Desk::new();
    for (arguments, table, advice) in [
        (&["--host", "0.0.0.0"][..], "", "say who may"),
        (&["--allow-origin", "*"], "", "\"*\" is not an origin"),
        (&["--allow-frame", "https://a.example.com/page"], "", "is not an origin"),
        (&[], "tokens = [{name = 'ci', env = 'UNSET'}]", "the token \"ci\" needs"),
        (&[], "tokens = [{name = 'ci', file = 'short'}]", "at least 16 characters"),
        (&[], "jwt = {jwks = 'http://id.example.com/keys', issuer = 'a', audience = 'b'}", "must be an https URL"),
        (&[], "oidc = {issuer = 'https://id.example.com', client_id = 'a'}", "missing field `allow`"),
        (&[], "proxy = {addresses = ['proxy'], user_header = 'x'}", "line 2: \"proxy\" is not an IP address"),
        (&[], "tokens = [{name = 'a', file = 'long'}, {name = 'b', file = 'long'}]", "two tokens have one secret"),
        (&[], "namespaces = {'*' = ['etl']}", "limits nobody"),
    ] {
        desk.write("short", "abc\n").write("long", READ).write("it.toml", format!("[access]\n{table}"));
        let output = desk.run(
            &[&["serve", &example("graph.csv"), "--config", "it.toml", "--port", "0", "--no-open"], arguments].concat(),
        );
        assert!(!output.is_ok && output.err.contains(advice), "{advice}: {}", output.err);
    }
}

#[test]
fn with_a_token_set_every_route_needs_one_and_only_a_write_token_writes() {
    let mut desk = Desk::new();
    desk.environment = vec![("WATERSHED_READ_TOKEN", READ), ("WATERSHED_WRITE_TOKEN", ADMIN)];
    let companion = desk.serve(&["serve", &example("graph.csv")]);
    for path in companion.bearing(READ).get("openapi.json").1["paths"].as_object().unwrap().keys() {
        let route = path.trim_start_matches("/api/v1/").replace("{id}", "x");
        for caller in [
            companion.with(&[]),
            companion.bearing("a-token-that-is-wrong-01"),
            companion.with(&[("cookie", "watershed-session.0=x")]),
        ] {
            assert_eq!(caller.get(&route).0, 401, "{route}");
        }
    }
    let view = json!({"name": "n", "view": {"select": "*"}});
    assert_eq!([READ, ADMIN].map(|token| companion.bearing(token).post("views", &view).0), [403, 201]);
}

#[test]
fn a_denied_name_is_in_no_reply_and_its_neighbours_say_that_something_is_restricted() {
    let desk = Desk::new();
    let companion = desk.serve_secrets();
    let (admin, analyst) = (companion.bearing(ADMIN), companion.bearing(ANALYST));
    assert!(admin.get("graph?focus=c").1.to_string().contains("salaries"));
    for route in [
        "graph",
        "graph?focus=c&margin=5",
        "graph?focus=a&hide=kind:job&format=packed",
        "graph?select=%2Bc+a%2B+@a+namespace:*",
        "graph?focus=c&expand=upstream:job:etl/publish",
        "graph?focus=salarie",
        "graph?focus=c&at=2026-03-01T00:30:00Z",
        "asset?id=c",
        "asset?id=d",
        "asset?id=publish",
        "search?q=s",
        "search?q=salary",
        "complete?q=parent:",
        "complete?q=namespace:",
        "complete?q=%2Bsal",
        "overview",
        "why?id=d",
        "graph?focus=d&mode=incident",
        "diff?since=2026-01-01",
        "moments",
        "edge?from=c&to=d",
        "near-misses",
    ] {
        let reply = analyst.get(route).1.to_string();
        assert!(!["salaries", "vault", "payroll"].iter().any(|word| reply.contains(word)), "{route}: {reply}");
    }
    let answer = analyst.get("graph?focus=c").1;
    assert_eq!(edges(&answer), "c>d publish>c");
    assert_eq!(answer["gaps"], json!([{"reason": "restricted", "count": 2}]));
    assert_eq!(
        (&asset(&answer, "publish")["restricted"]["upstream"], &asset(&answer, "publish")["hidden"]["upstream"]),
        (&json!(1), &json!(0))
    );
    assert_eq!(analyst.get("overview").1["assets"], 5);
    assert_eq!([&admin, &analyst].map(|it| it.get("search?q=payroll").1["total"].as_u64()), [Some(2), Some(0)]);
    let [hidden, absent] = ["salaries", "salariez"].map(|name| analyst.get(&format!("asset?id={name}")));
    assert_eq!((hidden.0, hidden.1.to_string().replace("salaries", "salariez")), (absent.0, absent.1.to_string()));
}

#[test]
fn a_proxys_header_counts_only_from_its_addresses_and_maps_to_owners_and_namespaces() {
    let desk = Desk::new();
    let serve = |addresses: &str| {
        let table = format!(
            "[access.proxy]\naddresses = ['{addresses}']\nuser_header = 'X-Forwarded-Email'\ngroups_header = 'X-Forwarded-Groups'\n\
             [access.owners]\n'group:fin' = ['Finance']\n[access.namespaces]\n'*@example.com' = ['etl']\n'group:fin' = ['postgres://db']"
        );
        desk.write("events.json", json!([event(1, "COMPLETE", "j: a -> b")]).to_string()).write("it.toml", table);
        desk.serve(&["serve", "events.json", "--config", "it.toml"])
    };
    let ann = [("x-forwarded-email", "ann@example.com"), ("x-forwarded-groups", "all, fin")];
    assert_eq!(serve("10.0.0.0/8").with(&ann).get("me").0, 401);

    let companion = serve("127.0.0.1");
    assert_eq!(companion.with(&ann).get("me").1["owners"], json!(["Finance", "ann@example.com"]));
    let assets = |headers: &[_]| companion.with(headers).get("overview").1["assets"].as_u64();
    assert_eq!(
        [assets(&ann), assets(&ann[..1]), assets(&[("x-forwarded-email", "group:fin")]), assets(&[])],
        [Some(3), Some(1), Some(0), None]
    );
    assert_eq!(companion.with(&[ann[0], ("host", "other.example.com")]).get("me").0, 403);
}

#[test]
fn a_token_is_limited_by_the_table_of_namespaces_and_its_session_ends_with_it() {
    let mut desk = Desk::new();
    desk.environment = vec![("WATERSHED_SESSION_KEY", "a-key-that-signs-sessions-0123456789")];
    let serve = |token: &str| {
        desk.write("it.toml", "[access]\ntokens = [{name = 'team', file = 'token'}]\nnamespaces = {team = ['etl']}")
            .write("token", token);
        desk.serve(&["serve", &example("graph.csv"), "--config", "it.toml"])
    };
    let companion = serve(READ);
    let opened =
        ureq::post(format!("{}/api/v1/session", companion.url)).header("authorization", format!("Bearer {READ}"));
    let cookie =
        opened.send_empty().unwrap().headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
    let assets = |token| serve(token).with(&[("cookie", &cookie)]).get("overview").1["assets"].as_u64();
    assert_eq!([READ, ADMIN].map(assets), [Some(0), None]);
}

#[test]
fn anonymous_reading_is_a_choice_and_gives_no_writing() {
    let companion = Desk::new().serve(&[
        "serve",
        &example("graph.csv"),
        "--anonymous",
        "--public-url",
        "https://lineage.example.com",
    ]);
    let status = |host| companion.with(&[("host", host)]).get("graph").0;
    assert_eq!(["lineage.example.com", "10.1.2.3:7420", "other.example.com"].map(status), [200, 200, 403]);
    assert_eq!(companion.with(&[]).post("views", &json!({"name": "n", "view": {"select": "*"}})).0, 403);
}

#[test]
fn only_listed_origins_may_read_write_or_frame() {
    let (desk, graph, origin) = (Desk::new(), example("graph.csv"), "https://catalog.example.com");
    let listed =
        desk.serve(&["serve", &graph, "--allow-origin", "https://Catalog.example.com/", "--allow-frame", origin]);
    for (companion, is_listed) in [(desk.serve(&["serve", &graph]), false), (listed, true)] {
        let header = |path: &str, name: &str| {
            let response = ureq::get(format!("{}/{path}", companion.url)).header("origin", origin).call().unwrap();
            response.headers().get(name).map(|value| value.to_str().unwrap().to_owned())
        };
        assert_eq!(header("api/v1/graph", "access-control-allow-origin").as_deref(), is_listed.then_some(origin));
        let policy = header("api/v1/graph", "content-security-policy").unwrap();
        assert!(
            policy.starts_with("default-src 'none'")
                && policy.ends_with(if is_listed { origin } else { "frame-ancestors 'none'" })
        );
        let write = |origin| {
            companion.with(&[("origin", origin)]).post("views", &json!({"name": "n", "view": {"select": "*"}})).0
        };
        assert_eq!([origin, "null", &companion.url].map(write), [if is_listed { 201 } else { 403 }, 403, 201]);
    }
}
