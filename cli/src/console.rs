//! Results go to standard output; progress and warnings go to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    sync::LazyLock,
};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;
use shapeclip::Progress;

/// Bars are drawn only on a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
/// Fewer texts than this are done before a bar could be read.
const TEXTS_WORTH_A_BAR: usize = 24;

/// Prints a result, with a line end.
pub fn out(text: impl Display) -> io::Result<()> {
    BARS.suspend(|| writeln!(io::stdout().lock(), "{text}"))
}

pub fn out_json(value: &impl serde::Serialize) -> io::Result<()> {
    out(serde_json::to_string(value)?)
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

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// wgpu reports a lost device by a panic, which the renderer catches. It is no crash to the user.
pub fn reword_lost_device() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(message) if message.starts_with("Error in Device::poll") => {
            note("warning: the graphics device was lost");
        }
        _ => usual(panic),
    }));
}

pub fn cannot_write<E: Display>(path: &Path) -> impl FnOnce(E) -> anyhow::Error {
    move |cause| anyhow::anyhow!("cannot write {}: {cause}", path.display())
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

/// Shows the slow steps of a first run.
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
            "Fetching {model}, once, for a second look at shapes in doubt and for other languages"
        )),
        Progress::NoSecondLook { model, reason } => note(format_args!(
            "warning: answers come from the first look alone, without {model}: {reason}"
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
