//! Timing, and printing figures beside their targets.

use std::time::Instant;

use anyhow::Result;

/// Runs `work`, adding its milliseconds to `samples`.
pub fn time<T>(samples: &mut Vec<f64>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    let result = work()?;
    samples.push(began.elapsed().as_secs_f64() * 1e3);
    Ok(result)
}

/// The sample below or at which `share` of them lie.
pub fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() as f64 * share).ceil() as usize).max(1) - 1]
}

pub fn median(samples: &[f64]) -> f64 {
    quantile(samples, 0.5)
}

pub fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}

pub fn row(name: &str, figure: &str, remark: &str) {
    let padding = name.chars().filter(|c| !c.is_ascii()).count();
    println!("{name:<0$}{figure:>12}   {remark}", 46 - padding);
}

/// A figure that must not exceed `most`.
pub fn bounded(name: &str, value: f64, unit: &str, most: f64) {
    row(
        name,
        &format!("{value:.1} {unit}"),
        &format!("target {most} {unit}: {}", verdict(value, most)),
    );
}

/// A time that must not exceed `most` times a peer's.
pub fn relative(name: &str, ours: &[f64], (peer, theirs): (&str, &[f64]), most: f64) {
    let ratio = median(ours) / median(theirs);
    row(
        name,
        &format!("{:.1} ms", median(ours)),
        &format!("{ratio:.2} × {peer}; target {most} ×: {}", verdict(ratio, most)),
    );
}

fn verdict(value: f64, most: f64) -> &'static str {
    if value <= most { "met" } else { "MISSED" }
}
