//! Progress and warnings on standard error, as the command and the Python module show them.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::LazyLock,
};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;
use shapeclip_models::Progress;

/// Bars are drawn only on a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
/// Fewer texts than this are done before a bar could be read.
const TEXTS_WORTH_A_BAR: usize = 24;

/// Runs `print` while the progress bars are off the screen.
pub fn without_bars<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// Prints anything that is not a result.
pub fn note(text: impl Display) {
    let lines: Vec<String> = text.to_string().lines().map(printable).collect();
    let _ = BARS.suspend(|| writeln!(io::stderr().lock(), "{}", lines.join("\n")));
}

/// Spells out control characters, by which a name could break a line or steer the terminal.
pub fn printable(text: impl Display) -> String {
    let spell = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    let text = text.to_string();
    match text.contains(char::is_control) {
        true => text.chars().map(spell).collect(),
        false => text,
    }
}

/// A bar with a time estimate, or a counter where the total is not known.
pub fn bar(total: Option<usize>, unit: &str) -> ProgressBar {
    match total {
        Some(total) => styled(
            total as u64,
            &format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{eta}} left {{msg}}"),
        ),
        None => styled(0, &format!("{{spinner}} {{pos}} {unit} {{msg}}")),
    }
}

fn styled(total: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is ours");
    BARS.add(
        ProgressBar::new(total)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear),
    )
}

/// Shows the slow steps of a first run. It is meant for [`Builder::on_progress`](crate::Builder::on_progress).
pub fn report(event: Progress) {
    static CURRENT: Mutex<Option<(String, ProgressBar)>> = Mutex::new(None);
    let advance = |what: String, done: u64, total: u64, template: &str| {
        let mut current = CURRENT.lock();
        let (what, bar) = current
            .take()
            .filter(|(shown, _)| *shown == what)
            .unwrap_or_else(|| {
                note(&what);
                (what, styled(total, template))
            });
        bar.set_position(done);
        *current = (done < total).then_some((what, bar));
    };
    match event {
        Progress::Download {
            file,
            done_bytes,
            total_bytes,
        } => advance(
            format!(
                "Downloading {file} ({})",
                indicatif::DecimalBytes(total_bytes)
            ),
            done_bytes,
            total_bytes,
            "{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left",
        ),
        Progress::EncodeTexts { done, total } if total >= TEXTS_WORTH_A_BAR => {
            advance(
                format!("Reading {total} prompts"),
                done as u64,
                total as u64,
                "{wide_bar} {pos}/{len}, {eta} left",
            );
        }
        Progress::FetchSecondModel { model } => note(format_args!(
            "Fetching {model}, once, for doubtful shapes and for other languages"
        )),
        Progress::NoSecondLook { model, reason } => note(format_args!(
            "warning: answers come from the first model alone, without {model}: {reason}"
        )),
        Progress::Wait { file } => note(format_args!(
            "Waiting for another shapeclip that is making {file}"
        )),
        Progress::RateLimited { pause_secs } => note(format_args!(
            "The hub has had too many requests; asking again in {pause_secs} s"
        )),
        Progress::BuildGraph { graph } => {
            note(format_args!("Writing the model's {graph} graph, once"))
        }
        Progress::FetchLibrary { name, version } => {
            note(format_args!("Fetching {name} {version} with pip, once"))
        }
        _ => {}
    }
}
