//! How each platform spells its names. Follows the OpenLineage naming conventions and what producers really send.

use crate::Kind;

/// The one word for a platform that producers name in several ways. Expects lower case.
pub fn canonical(word: &str) -> &str {
    match word {
        "postgresql" => "postgres",
        "s3a" | "s3n" => "s3",
        "gcs" => "gs",
        "unitycatalog" | "unity-catalog" => "databricks",
        "sqlserver" => "mssql",
        "awsathena" => "athena",
        other => other,
    }
}

/// Whether unquoted names are the same in any letter case. BigQuery, MySQL and object stores keep case.
pub fn ignores_case(platform: &str) -> bool {
    matches!(
        platform,
        "snowflake"
            | "postgres"
            | "redshift"
            | "databricks"
            | "duckdb"
            | "hive"
            | "spark"
            | "trino"
            | "athena"
            | "oracle"
            | "mssql"
            | "teradata"
    )
}

/// Whether its names are paths, on which producers disagree about the outer slashes.
pub fn names_paths(platform: &str) -> bool {
    matches!(platform, "s3" | "gs" | "hdfs" | "dbfs" | "file" | "abfs" | "abfss" | "wasb" | "wasbs" | "ftp" | "sftp")
}

/// Whether a namespace that is only this word, with no host, names a platform.
pub fn is_known(word: &str) -> bool {
    ignores_case(word) || names_paths(word) || matches!(word, "bigquery" | "kafka" | "pubsub" | "mysql" | "clickhouse")
}

pub fn default_port(platform: &str) -> Option<u16> {
    match platform {
        "postgres" => Some(5432),
        "redshift" => Some(5439),
        "mysql" => Some(3306),
        _ => None,
    }
}

/// What a dataset there is, when no producer says.
pub fn usual_kind(platform: &str) -> Kind {
    match platform {
        "kafka" | "pubsub" | "kinesis" => Kind::Topic,
        "http" | "https" => Kind::Api,
        _ if names_paths(platform) => Kind::File,
        _ => Kind::Table,
    }
}
