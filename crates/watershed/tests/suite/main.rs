//! The binary, run as users run it.

mod access;
mod cases;
mod commands;
mod corpus;
mod dbt;
mod exports;
mod files;
mod http;
mod openlineage;
mod support;
mod views;
