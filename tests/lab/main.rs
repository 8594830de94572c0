//! The Lab: its gradients, its lessons, its wording, and its links and files.

#[path = "../common/mod.rs"]
mod common;

mod answer_key;
mod course;
mod gradients;
mod lessons;
mod links;
mod predictions;
mod support;
mod wording;
