//! The options that several routes share. Their names are those of the command line's flags.

use shapeclip::{LabelSet, LabelSource, Request, Up};
use utoipa::{IntoParams, ToSchema};

use crate::{Config, error::ApiError, fields::Fields};

const MAX_TEMPLATES: usize = 16;

#[derive(Default, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(crate) struct ShapeParams {
    /// Which axis points up: auto (the default), x, y, z, -x, -y or -z.
    #[param(value_type = Option<String>, pattern = "^(auto|-?[xyz])$")]
    #[schema(value_type = Option<String>, pattern = "^(auto|-?[xyz])$")]
    pub up: Option<Up>,
    /// Draw plain grey, without the file's colours and textures.
    pub clay: Option<bool>,
    /// A fixed number of views.
    #[param(minimum = 1, maximum = 360)]
    #[schema(minimum = 1, maximum = 360)]
    pub views: Option<usize>,
    /// The mesh to take from a zip that holds several.
    pub member: Option<String>,
    /// Draw all of the file, with the floors, colliders and other things that are not the object.
    pub draw_everything: Option<bool>,
}

impl ShapeParams {
    pub fn take(fields: &mut Fields) -> Result<Self, ApiError> {
        Ok(Self {
            up: fields.one("up")?,
            clay: fields.flag("clay")?,
            views: fields.one("views")?,
            member: fields.one("member")?,
            draw_everything: fields.flag("draw_everything")?,
        })
    }

    /// It has no root, so no file is ever opened.
    pub fn request(&self) -> Request {
        let mut request = Request::default();
        (request.up, request.views, request.clay) = (self.up, self.views, self.clay);
        (request.member, request.draw_everything) = (self.member.clone(), self.draw_everything);
        request
    }
}

#[derive(Default, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub(crate) struct LabelParams {
    /// Any words, separated by commas or semicolons, or as a JSON array. May be repeated.
    pub labels: Option<Vec<String>>,
    /// A set that `/v1/label-sets` lists, in place of `labels`. The default is `general`.
    pub label_set: Option<String>,
    /// More words, beside those of the set, written as `labels` are.
    pub add_labels: Option<Vec<String>>,
    /// The labels' language, such as de or ja. The default is English.
    pub language: Option<String>,
    /// A first-layer sentence with {} for the label. May be repeated.
    pub template: Option<Vec<String>>,
    /// Whether known words get their built-in descriptions. The default is true.
    pub lookup: Option<bool>,
}

impl LabelParams {
    pub fn take(fields: &mut Fields) -> Result<Self, ApiError> {
        let split = |list: &String| -> Vec<String> {
            serde_json::from_str(list).unwrap_or_else(|_| LabelSet::split_names(list))
        };
        let some = |values: Vec<String>| (!values.is_empty()).then_some(values);
        let words = |lists: Vec<String>| lists.iter().flat_map(split).collect();
        Ok(Self {
            labels: some(fields.all("labels")).map(words),
            add_labels: some(fields.all("add_labels")).map(words),
            language: fields.one("language")?,
            label_set: fields.one("label_set")?,
            template: some(fields.all("template")),
            lookup: fields.flag("lookup")?,
        })
    }

    /// The name of a built-in set or of the operator's, if one is asked for as it is.
    pub fn named_set<'a>(&self, config: &'a Config) -> Option<&'a str> {
        let own = config.label_sets.iter().map(|(name, _)| name.as_str());
        let names = LabelSet::builtin_names().iter().copied().chain(own);
        let changes = [&self.labels, &self.add_labels, &self.template];
        let is_as_it_is = changes.iter().all(|given| given.is_none()) && self.language.is_none();
        let mut names = names.filter(|_| is_as_it_is);
        names.find(|name| name.eq_ignore_ascii_case(self.set_name()))
    }

    fn set_name(&self) -> &str {
        self.label_set.as_deref().unwrap_or("general")
    }

    /// `label_set` only ever names a set that the server has, never a file.
    pub fn set(&self, config: &Config) -> Result<LabelSet, ApiError> {
        self.check(config)?;
        let named = |name: &String| {
            let mut own = config.label_sets.iter();
            let own = own.find(|(own, _)| own.eq_ignore_ascii_case(name));
            own.map_or_else(|| LabelSet::builtin(name), |(_, set)| Ok(set.clone()))
        };
        let set = self.label_set.as_ref().map(named).transpose();
        let mut request = Request::default();
        request.label_set = set.map_err(shapeclip::Error::from)?.map(LabelSource::Set);
        request.labels.clone_from(&self.labels);
        request.add_labels = self.add_labels.clone().unwrap_or_default();
        request.templates = self.template.clone().unwrap_or_default();
        (request.language, request.lookup) = (self.language.clone(), self.lookup);
        Ok(request.labels()?)
    }

    fn check(&self, config: &Config) -> Result<(), ApiError> {
        let names = Vec::from_iter(self.labels.iter().chain(&self.add_labels).flatten());
        let longest = names
            .iter()
            .map(|name| name.trim().chars().count())
            .max()
            .unwrap_or(0);
        if names.len() > config.max_labels {
            Err(ApiError::TooManyLabels(names.len(), config.max_labels))
        } else if longest > config.max_label_chars {
            Err(ApiError::LabelTooLong(longest, config.max_label_chars))
        } else if self
            .template
            .as_ref()
            .is_some_and(|all| all.len() > MAX_TEMPLATES)
        {
            Err(ApiError::BadOption(format!(
                "give at most {MAX_TEMPLATES} templates"
            )))
        } else {
            Ok(())
        }
    }
}
