//! Why a file was refused.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. Its text names the file, the line where there is one, the cause and what to do.
#[derive(Debug)]
pub struct Error(Box<Located>);

#[derive(Debug)]
struct Located {
    cause: Cause,
    path: Option<PathBuf>,
    member: Option<String>,
    line: Option<usize>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot read the file: {0}. Check the path and its permissions")]
    Io(std::io::Error),
    #[error("the file is empty. Export or download it again")]
    Empty,
    #[error("the file is truncated: {0}. Export or download it again")]
    Truncated(String),
    #[error("the file is malformed: {0}. Export it again")]
    Malformed(String),
    #[error(
        "index out of range: {what} {index} is used, but there are {count}, counted from {first}. \
         Export the file again"
    )]
    BadIndex {
        what: &'static str,
        index: i64,
        count: usize,
        first: u8,
    },
    #[error(
        "coordinates are not finite (NaN, infinite or absurdly large) in {bad} of {total} \
         triangles. Repair the mesh and export it again"
    )]
    NotFinite { bad: usize, total: usize },
    #[error("the file has no faces, so no surface to draw. Export it again with a mesh selected")]
    NoFaces,
    #[error(
        "the file has no faces, only points or lines. If they are a point cloud, save it as PLY or \
         XYZ; if not, export the file again with its faces"
    )]
    OnlyPoints,
    #[error(
        "the file has no faces, and too few points to show a shape: {found}, where {least} are \
         needed. Export a denser cloud"
    )]
    TooFewPoints { found: usize, least: usize },
    #[error(
        "numbers are not finite (NaN, infinite or absurdly large) in {bad} of {total} points. \
         Export the cloud again"
    )]
    PointsNotFinite { bad: usize, total: usize },
    #[error(
        "the cloud has no area: its points coincide. Check the scale and the precision of the \
         export"
    )]
    OnePlace,
    #[error(
        "the faces have no area: their corners coincide or lie on one line. Check the scale and \
         the precision of the export"
    )]
    NoArea,
    #[error("this is a Git LFS pointer, not the file itself. Fetch the file with `git lfs pull`")]
    LfsPointer,
    #[error("this is a saved web page (HTML), not a mesh. Use the page's download or raw link")]
    WebPage,
    #[error("unsupported format: {what}. {advice}")]
    Unsupported { what: String, advice: &'static str },
    #[error(
        "not a mesh: {0}. Give an OBJ, OFF, STL, PLY, glTF, GLB, 3MF, FBX, STEP, USD or Collada \
         file, or a point cloud"
    )]
    NotAMesh(&'static str),
    #[error(
        "missing file {name:?}: {why}. Keep it with the mesh, or export one self-contained file"
    )]
    MissingFile { name: String, why: String },
    #[error("the archive holds {} meshes: {}. Choose one member by name", .0.len(), listed(.0))]
    SeveralMeshes(Vec<String>),
    #[error("there is no member {name:?}. The meshes inside are: {}", listed(.members))]
    NoSuchMember { name: String, members: Vec<String> },
    #[error("over the limit of {limit} {unit}. Simplify the file, or raise the limit `{setting}`")]
    Limit {
        limit: u64,
        unit: &'static str,
        setting: &'static str,
    },
    #[error("reading was stopped before it finished")]
    Stopped,
    #[error("{0}")]
    NoStepKernel(String),
}

fn listed(names: &[String]) -> String {
    const SHOWN: usize = 20;
    let mut shown: Vec<String> = names
        .iter()
        .take(SHOWN)
        .map(|name| format!("{name:?}"))
        .collect();
    match names.len() {
        0 => shown.push("none".into()),
        1..=SHOWN => {}
        count => shown.push(format!("and {} more", count - SHOWN)),
    }
    shown.join(", ")
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    NotFound,
    Unreadable,
    Empty,
    Truncated,
    Malformed,
    BadIndex,
    NotFinite,
    NoFaces,
    OnlyPoints,
    NoArea,
    LfsPointer,
    WebPage,
    UnsupportedFormat,
    NotAMesh,
    MissingFile,
    SeveralMeshes,
    NoSuchMember,
    LimitExceeded,
    Stopped,
    NoStepKernel,
}

impl Error {
    /// The codes that start in this crate.
    #[doc(hidden)]
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable snake_case name for the cause, such as `truncated` or `limit_exceeded`.
    pub fn code(&self) -> &'static str {
        let code = match &self.0.cause {
            Cause::Io(error) if error.kind() == std::io::ErrorKind::NotFound => Code::NotFound,
            Cause::Io(_) => Code::Unreadable,
            Cause::Empty => Code::Empty,
            Cause::Truncated(_) => Code::Truncated,
            Cause::Malformed(_) => Code::Malformed,
            Cause::BadIndex { .. } => Code::BadIndex,
            Cause::NotFinite { .. } | Cause::PointsNotFinite { .. } => Code::NotFinite,
            Cause::NoFaces => Code::NoFaces,
            Cause::OnlyPoints | Cause::TooFewPoints { .. } => Code::OnlyPoints,
            Cause::NoArea | Cause::OnePlace => Code::NoArea,
            Cause::LfsPointer => Code::LfsPointer,
            Cause::WebPage => Code::WebPage,
            Cause::Unsupported { .. } => Code::UnsupportedFormat,
            Cause::NotAMesh(_) => Code::NotAMesh,
            Cause::MissingFile { .. } => Code::MissingFile,
            Cause::SeveralMeshes(_) => Code::SeveralMeshes,
            Cause::NoSuchMember { .. } => Code::NoSuchMember,
            Cause::Limit { .. } => Code::LimitExceeded,
            Cause::Stopped => Code::Stopped,
            Cause::NoStepKernel(_) => Code::NoStepKernel,
        };
        code.into()
    }

    /// The line of a text file at which the fault lies, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The meshes to choose from, when the code is `several_meshes` or `no_such_member`.
    pub fn members(&self) -> &[String] {
        match &self.0.cause {
            Cause::SeveralMeshes(members) | Cause::NoSuchMember { members, .. } => members,
            _ => &[],
        }
    }

    pub(crate) fn truncated(detail: impl Into<String>) -> Self {
        Cause::Truncated(detail.into()).into()
    }

    pub(crate) fn malformed(detail: impl Into<String>) -> Self {
        Cause::Malformed(detail.into()).into()
    }

    pub(crate) fn unsupported(what: impl Into<String>, advice: &'static str) -> Self {
        Cause::Unsupported {
            what: what.into(),
            advice,
        }
        .into()
    }

    /// For formats that count from 0.
    pub(crate) fn bad_index(what: &'static str, index: impl TryInto<i64>, count: usize) -> Self {
        let index = index.try_into().unwrap_or(i64::MAX);
        Cause::BadIndex {
            what,
            index,
            count,
            first: 0,
        }
        .into()
    }

    pub(crate) fn io(error: std::io::Error) -> Self {
        Cause::Io(error).into()
    }

    /// Why a companion file could not be had, for a warning.
    pub(crate) fn reason(&self) -> String {
        match self.cause() {
            Cause::MissingFile { why, .. } => why.clone(),
            cause => cause.to_string(),
        }
    }

    pub(crate) fn cause(&self) -> &Cause {
        &self.0.cause
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.path = Some(path.to_owned());
        self
    }

    pub(crate) fn in_member(mut self, name: &str) -> Self {
        self.0.member.get_or_insert_with(|| name.to_owned());
        self
    }
}

impl From<Cause> for Error {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new(Located {
            cause,
            path: None,
            member: None,
            line: None,
        }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.0.path {
            write!(f, "{}: ", path.display())?;
        }
        if let Some(member) = &self.0.member {
            write!(f, "member {member:?}: ")?;
        }
        if let Some(line) = self.0.line {
            write!(f, "line {line}: ")?;
        }
        // A decoder's message can quote the file, which must not reach a terminal as control codes.
        f.write_str(&self.0.cause.to_string().replace(char::is_control, " "))
    }
}

impl std::error::Error for Error {}
