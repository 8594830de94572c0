//! The last check on a shared report. Its cells were pooled before it was built, so all that is left to go is what
//! could not be: a part of the rows that is too small as a whole, such as the few that two models share.

use super::Snapshot;
use crate::report::Context;
use crate::report::subgroups::survey;
use crate::settings::calibration::CLASS;
use crate::settings::monitoring::WATCH;
use crate::settings::subgroups::FOCUS;
use crate::view::Block;

pub(super) fn remove(snapshot: &mut Snapshot, cx: &Context) {
    let stays = |rows: Option<u64>| !rows.is_some_and(|rows| cx.is_too_few(rows));
    for panel in snapshot.tabs.iter_mut().flat_map(|view| &mut view.panels) {
        panel.blocks.retain_mut(|block| match block {
            Block::Finding(finding) => stays(finding.rows),
            Block::Tiles(tiles) => {
                tiles.retain(|tile| stays(tile.rows));
                !tiles.is_empty()
            }
            // The rest of a table or a chart would give a missing cell away.
            Block::Table(table) => table.rows.iter().all(|row| stays(row.rows)),
            Block::Charts(charts) => {
                charts.retain(|chart| {
                    let marks = chart.layers().flat_map(|(_, marks)| marks);
                    marks.flat_map(|mark| &mark.points).all(|point| stays(point.rows))
                });
                !charts.is_empty()
            }
            Block::Note(_) | Block::Controls(_) | Block::Downloads(_) => true,
        });
    }
    for settings in [&mut snapshot.settings, &mut snapshot.assumed] {
        settings.retain(|(key, value)| !names_a_small_group(cx, key, value));
    }
}

/// These settings only say what to look at. A filter stays, since the report would mislead without it.
fn names_a_small_group(cx: &Context, key: &str, value: &str) -> bool {
    let is_shown =
        || survey(cx).iter().flat_map(|own| &own.groups).any(|group| group.conditions.key() == value);
    let (model, rows) = (&cx.predictions.model, cx.predictions.rows());
    let is_of_class =
        |case: usize| model.true_class(case).is_some_and(|class| model.class_names()[class] == value);
    match key {
        _ if key == FOCUS.name => cx.predictions.known == 0 || !is_shown(),
        _ if key == CLASS.name => cx.is_too_few(rows.pick(&rows.filter(is_of_class)).total()),
        _ => key == WATCH.name && cx.has_thin_log(),
    }
}
