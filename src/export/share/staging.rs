//! How a lecturer presents a report or an experiment: which parts, under what words, and with the answers or not.

use std::sync::Arc;

use itertools::Itertools;

use super::Address;
use crate::view::{Block, Control, Panel, Tone, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Staging {
    /// The ids of the only panels to show.
    pub panels: Vec<String>,
    /// The answers wait behind a button.
    pub asks: bool,
    /// The words of whoever made the link.
    pub title: String,
    pub question: String,
    /// For a projector.
    pub is_large: bool,
}

impl Staging {
    /// Takes a key's value, or says what was wanted. Gives nothing for a key that is not its own.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Option<Result<(), String>> {
        let either = |off: &str, on: &str| match value.to_lowercase() {
            value if value == on => Ok(true),
            value if value == off || value.is_empty() => Ok(false),
            _ => Err(format!("{off} or {on}")),
        };
        match key {
            "panel" => self
                .panels
                .extend(value.split(',').map(str::trim).filter(|id| !id.is_empty()).map(String::from)),
            "title" => self.title = value.trim().into(),
            "question" => self.question = value.trim().into(),
            "reveal" => return Some(either("show", "ask").map(|asks| self.asks = asks)),
            "size" => return Some(either("normal", "large").map(|is_large| self.is_large = is_large)),
            _ => return None,
        }
        Some(Ok(()))
    }

    pub(super) fn pairs(&self) -> Vec<(&str, &str)> {
        let mut pairs: Vec<(&str, &str)> = self.panels.iter().map(|id| ("panel", id.as_str())).collect();
        pairs.extend([
            ("reveal", if self.asks { "ask" } else { "" }),
            ("size", if self.is_large { "large" } else { "" }),
            ("title", &self.title),
            ("question", &self.question),
        ]);
        pairs.retain(|(_, value)| !value.is_empty());
        pairs
    }
}

fn controls(panel: &Panel) -> impl Iterator<Item = &Control> {
    panel.blocks.iter().flat_map(|block| if let Block::Controls(all) = block { all.as_slice() } else { &[] })
}

impl Address {
    /// Whether it shows less than the whole tab.
    pub fn is_excerpt(&self) -> bool {
        self.chart.is_some() || !self.staging.panels.is_empty()
    }

    /// Whether the reader may touch this key, or the tab bar for `tabs`.
    pub fn allows(&self, key: &str) -> bool {
        self.controls.as_ref().is_none_or(|keys| keys.iter().any(|allowed| allowed == key))
    }

    /// What it names among a tab's panels, and a sentence on each id that is not there.
    pub fn excerpt(&self, all: &[Arc<Panel>]) -> (Vec<Panel>, Vec<String>) {
        let (mut chosen, mut missing) = (Vec::new(), Vec::new());
        let mut complain = |noun: &str, id: &str, known: &mut dyn Iterator<Item = &String>| {
            let known = Some(known.join(", ")).filter(|known| !known.is_empty());
            missing.push(format!(
                "There is no {noun} called “{id}” here. There are: {}.",
                known.as_deref().unwrap_or("none")
            ));
        };
        for id in &self.staging.panels {
            match all.iter().find(|panel| panel.id == *id) {
                Some(panel) => chosen.push(Panel { folded: false, ..Panel::clone(panel) }),
                None => complain("panel", id, &mut all.iter().map(|panel| &panel.id)),
            }
        }
        // A tab's first panel holds the controls that bear on all of it. Others come only when they are named.
        let mut sources = &all[..if self.controls.is_some() { all.len() } else { all.len().min(1) }];
        if let Some(id) = &self.chart {
            let charts = || all.iter().flat_map(|panel| panel.all_charts());
            match charts().find(|chart| chart.id == *id) {
                Some(chart) => chosen.push(Panel::new("chart", "").charts([chart.clone()])),
                None => complain("chart", id, &mut charts().map(|chart| &chart.id)),
            }
            sources = all;
        }
        let has_chart =
            |panel: &Panel| panel.all_charts().any(|chart| Some(&chart.id) == self.chart.as_ref());
        let is_named = self.controls.is_some();
        let mut borrowed: Vec<Control> = Vec::new();
        for panel in sources.iter().filter(|panel| !panel.folded || is_named || has_chart(panel)) {
            for control in controls(panel) {
                if !chosen.iter().flat_map(controls).chain(&borrowed).any(|own| own.key == control.key) {
                    borrowed.push(control.clone());
                }
            }
        }
        if let Some(first) = chosen.first_mut().filter(|_| !borrowed.is_empty()) {
            match first.blocks.first_mut() {
                Some(Block::Controls(own)) => own.extend(borrowed),
                _ => first.blocks.insert(0, Block::Controls(borrowed)),
            }
        }
        (chosen, missing)
    }
}

/// Takes out the verdicts, sentences and tiles. Charts, rows and controls stay.
pub fn withhold_answers(panel: &mut Panel) {
    panel.blocks.retain(|block| !matches!(block, Block::Finding(_) | Block::Tiles(_)));
    for block in &mut panel.blocks {
        match block {
            Block::Charts(charts) => {
                for chart in charts {
                    chart.caption.clear();
                    chart
                        .marks
                        .iter_mut()
                        .flat_map(|mark| &mut mark.points)
                        .for_each(|point| point.tone = Tone::Neutral);
                }
            }
            Block::Table(table) => {
                for row in &mut table.rows {
                    row.marked = false;
                    row.cells
                        .iter_mut()
                        .filter(|cell| matches!(cell, Value::Badge(..)))
                        .for_each(|cell| *cell = Value::text("?"));
                }
            }
            _ => {}
        }
    }
}
