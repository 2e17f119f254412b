use serde_json::json;

use crate::support::*;

#[test]
fn a_target_folder_gives_assets_results_and_columns() {
    let companion = Desk::new().serve(&["serve", &example("dbt/shop")]);
    let details = |name: &str| companion.get(&format!("asset?id={name}")).1;
    let status = |name| details(name)["asset"]["status"].clone();
    assert_eq!(
        ["orders", "stg_customers", "erp.orders", "paid_orders"].map(status),
        ["failing", "healthy", "warning", "unknown"]
    );
    assert_eq!(details("orders")["evidence"][0]["failures"], 3);
    let columns = json!([
        {"name": "ORDER_ID", "type": "TEXT", "description": "The shop's own number."},
        {"name": "AMOUNT", "type": "NUMBER", "description": null},
    ]);
    assert_eq!(details("model.shop.orders")["columns"], columns);
    assert_eq!(
        details("source.shop.erp.countries")["asset"]["role"],
        "seed",
        "the builder's word outranks the reader's"
    );
    assert_eq!(details("daily_trading")["asset"]["owners"], json!(["Finance Analytics"]));
}

#[test]
fn a_manifest_joins_the_events_of_its_warehouse() {
    let sources = ["--from", &example("dbt/shop/manifest.json"), "--from", &example("openlineage")];
    let answer = Desk::new().query(&[&["+stg_orders"], &sources[..]].concat());
    assert_eq!(edges(&answer), "load_orders>orders orders>load_orders orders>stg_orders");
    let elsewhere = Desk::new().query(&[&["+stg_orders", "--namespace", "snowflake://other"], &sources[..]].concat());
    assert_eq!(edges(&elsewhere), "orders>stg_orders");
}

#[test]
fn an_ephemeral_model_does_not_join_two_deployments() {
    let desk = Desk::new();
    for (context, namespace) in [("prod/us", "snowflake://us"), ("prod/eu", "snowflake://eu")] {
        assert!(
            desk.run(&["import", &example("dbt/shop"), "--db", "db", "--context", context, "--namespace", namespace])
                .is_ok
        );
    }
    let answer = desk.query(&["+snowflake://us/analytics.marts.orders", "--db", "db"]).to_string();
    assert!(answer.contains("snowflake://us/raw.erp.orders") && !answer.contains("://eu"));
}

#[test]
fn two_manifests_of_one_project_get_a_warning() {
    let desk = Desk::new();
    desk.write("a/manifest.json", manifest(2, &[("a", &[])]).to_string())
        .write("b/manifest.json", manifest(1, &[("b", &[])]).to_string());
    assert!(desk.run(&["query", "--from", "."]).err.contains("holds project shop too; only the newer"));
}

#[test]
fn a_project_folder_is_read_through_its_target_alone() {
    let desk = Desk::new();
    desk.write("shop/dbt_project.yml", "name: shop").write("shop/seeds/links.csv", "source,target\nx,y\n");
    assert!(desk.run(&["query", "--from", "shop"]).err.contains("run `dbt parse`"));
    desk.write("shop/target/manifest.json", manifest(1, &[("a", &[]), ("b", &["a"])]).to_string());
    desk.write("shop/target/graph_summary.json", "{}");
    let output = desk.run(&["query", "--from", "shop"]);
    assert!(output.out.contains("2 assets, 1 edge") && output.err.is_empty(), "{}", output.err);
}

#[test]
fn a_newer_manifest_replaces_the_older_whichever_is_imported_first() {
    let desk = Desk::new();
    let mut older = manifest(1, &[("a", &[]), ("b", &[]), ("c", &["a", "b"])]);
    // Before dbt 1.6 there is only the MD5 of the project's name.
    older["metadata"]["project_name"].take();
    older["metadata"]["project_id"] = json!("fb54f3c5992b96d001bb16e8e92d968d");
    desk.write("older.json", older.to_string())
        .write("newer.json", manifest(3, &[("a", &[]), ("c", &["a"])]).to_string());
    for file in ["newer.json", "older.json"] {
        assert!(desk.run(&["import", file, "--db", "db"]).is_ok);
    }
    assert_eq!(edges(&desk.query(&["--db", "db"])), "a>c");
    assert_eq!(edges(&desk.query(&["--db", "db", "--at", "2026-03-02"])), "a>c b>c");
}

#[test]
fn results_count_in_their_own_context_and_only_if_something_ran() {
    let desk = Desk::new();
    let results = |command: &str, status: &str| {
        let metadata = json!({"dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json"});
        json!({"metadata": metadata, "args": {"which": command}, "results": [{"unique_id": "model.shop.a", "status": status}]}).to_string()
    };
    let models = manifest(1, &[("a", &[])]).to_string();
    desk.write("prod/manifest.json", &models).write("prod/run_results.json", results("generate", "success"));
    desk.write("ci/manifest.json", models.replace("public", "pr_12"))
        .write("ci/run_results.json", results("run", "error"));
    assert!(desk.run(&["import", "prod", "--db", "db"]).is_ok);
    assert!(desk.run(&["import", "ci", "--db", "db", "--context", "ci", "--map", "SHOP.pr_12=shop.public"]).is_ok);
    let statuses = |context| {
        list(&desk.query(&["--db", "db", "--context", context]), "assets")
            .iter()
            .map(|it| it["status"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!([statuses("prod"), statuses("ci")], [["unknown"], ["failing"]]);
}

#[test]
fn a_bad_node_is_named_and_its_child_does_not_pass_for_a_source() {
    let mut models = manifest(1, &[("a", &[]), ("b", &["a"])]);
    models["nodes"]["model.shop.a"]["tags"] = json!(7);
    let desk = Desk::new();
    let answer = desk.graph_of(serde_json::to_string_pretty(&models).unwrap());
    assert_eq!((edges(&answer).as_str(), &asset(&answer, "a")["role"]), ("a>b", &json!("unresolved")));
    let warnings = desk.run(&["query", "--from", "input"]).err;
    assert!(warnings.starts_with("warning: input:18:15: model.shop.a is left out: invalid type"), "{warnings}");
}
