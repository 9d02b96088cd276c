//! Tests of the dataset readers and writers.

mod abbadingo;
mod applicability;
mod clutter;
mod context;
mod events;
mod helpers;
mod input;
mod label;
mod schema;
mod sink;
mod table;
mod workbook;
mod write;
