//! The binary, run as users run it.

mod access;
mod cases;
mod commands;
mod corpus;
mod dbt;
mod exports;
mod files;
mod http;
mod incidents;
mod ingest;
mod openlineage;
mod platforms;
mod producers;
mod secrets;
mod support;
mod upkeep;
mod views;
