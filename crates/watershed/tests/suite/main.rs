//! The binary, run as users run it.

mod cases;
mod commands;
mod corpus;
mod dbt;
mod files;
mod http;
mod openlineage;
mod support;
