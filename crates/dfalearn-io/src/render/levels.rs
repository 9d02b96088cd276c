//! The levels of detail at which a model can be drawn, and the choice of a readable one.

use super::drawing::{Detail, Hide, SvgDrawing};
use super::support::find_main_path;
use super::view::View;
use dfalearn_core::sample::Counts;
use dfalearn_core::{ModelKind, Result};

/// The number of thresholds on the counts.
const THRESHOLD_COUNT: usize = 14;
/// The maximum number of transitions above the lowest threshold.
const MAX_THRESHOLD_TRANSITIONS: usize = 1000;
/// The values of [`Detail::max_states`] for a model without counts.
const STATE_LIMITS: [usize; 7] = [3, 5, 8, 12, 20, 60, 150];

/// Returns a drawing with the `requested` detail. If `is_explicit` is false, the model of a log is drawn at its most
/// detailed readable level instead.
pub(crate) fn render_svg(view: View<'_>, requested: Detail<'_>, is_explicit: bool) -> Result<String> {
    let requested = enable_blocks(view, requested);
    if is_explicit || !requested.has_blocks {
        return Ok(SvgDrawing::of(view, requested)?.svg);
    }
    let mut levels = list_levels(view, requested);
    levels.retain(|level| level.has_blocks);
    Ok(draw_readable_level(view, &levels)?.svg)
}

/// Draws the last of `levels` before the first that is not readable, or else the first.
pub(super) fn draw_readable_level(view: View<'_>, levels: &[Detail<'_>]) -> Result<SvgDrawing> {
    let first = SvgDrawing::of(view, levels[0])?;
    let others = levels[1..].iter().map_while(|&level| SvgDrawing::of(view, level).ok().filter(|it| it.is_readable));
    Ok(others.last().unwrap_or(first))
}

/// Enables blocks if `detail` shows the counts of a log: cases that are all accepted, over events that have names. In
/// other models the order of symbols is the subject of the drawing, and a block could hide a highlight.
pub(super) fn enable_blocks<'a>(view: View<'_>, detail: Detail<'a>) -> Detail<'a> {
    let is_log = |counts: &Counts| {
        view.kind == ModelKind::Dfa
            && detail.legend.is_empty()
            && view.alphabet.names().iter().any(|name| name.chars().nth(1).is_some())
            && view.nodes().all(|node| node.accepts || counts.endings(node.id) == 0)
    };
    Detail { has_blocks: detail.hide != Some(Hide::Counts) && detail.counts.is_some_and(is_log), ..detail }
}

/// Returns levels in order of increasing detail. The last shows every transition.
pub(super) fn list_levels<'a>(view: View<'_>, requested: Detail<'a>) -> Vec<Detail<'a>> {
    let full_detail = Detail { min_count: 0, hide: None, has_blocks: false, ..requested };
    let only_highlights = Detail { max_states: Some(0), ..full_detail };
    let mut levels = Vec::from_iter((!requested.highlights.is_empty()).then_some(only_highlights));
    if let Some(counts) = requested.counts {
        let mut min_counts = list_thresholds(view, counts);
        min_counts.extend([requested.min_count, 0]);
        min_counts.sort_unstable_by(|left, right| right.cmp(left));
        min_counts.dedup();
        levels.extend(min_counts.into_iter().map(|min_count| Detail { min_count, ..requested }));
        levels.extend(requested.has_blocks.then_some(full_detail));
        return levels;
    }
    let no_loops = Detail { hide: Some(Hide::Both), hides_all_loops: true, ..full_detail };
    let state_limits = STATE_LIMITS.into_iter().filter(|&limit| 3 * limit < 2 * view.state_bound());
    levels.extend(state_limits.map(|limit| Detail { max_states: Some(limit), ..no_loops }));
    levels.extend([no_loops, Detail { hide: Some(Hide::Both), ..full_detail }]);
    if view.kind != ModelKind::Dfa {
        let hide = if requested.hide == Some(Hide::Sink) { Hide::Sink } else { Hide::Loops };
        levels.push(Detail { hide: Some(hide), ..full_detail });
    }
    levels.push(full_detail);
    levels
}

/// Returns decreasing minimum counts, from that of the main path. The number of transitions grows geometrically.
fn list_thresholds(view: View<'_>, counts: &Counts) -> Vec<u32> {
    let main_path_count = find_main_path(view, counts).iter().map(|step| counts.on(step.0)).min().unwrap_or(1);
    let mut transition_counts: Vec<u32> =
        view.transitions().map(|step| counts.on(step.edge)).filter(|&count| count > 0).collect();
    transition_counts.sort_unstable_by(|left, right| right.cmp(left));
    let first_rank = transition_counts.partition_point(|&count| count >= main_path_count).max(1) as f64;
    let ratio = (transition_counts.len().min(MAX_THRESHOLD_TRANSITIONS) as f64 / first_rank).max(1.0);
    // Levels are closer at the start, where the readable ones are.
    let get_rank = |level: usize| first_rank * ratio.powf((level as f64 / (THRESHOLD_COUNT - 1) as f64).powf(1.3));
    (0..THRESHOLD_COUNT)
        .filter_map(|level| transition_counts.get(get_rank(level).round() as usize - 1).copied())
        .collect()
}
