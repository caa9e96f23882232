//! What the lines above a face say about it.

use super::survey::{Keyword, Survey};
use crate::geometry::Role;
use crate::text::{self, Words};

#[derive(Default)]
pub(super) struct Place {
    /// Negative indices count back from these two.
    pub vertices_above: usize,
    pub uvs_above: usize,
    /// Its number in [`Survey::materials`].
    pub material: usize,
    object: Role,
    group: Role,
}

impl Place {
    /// Takes note of the next line.
    #[inline]
    pub fn follow(&mut self, keyword: Keyword, words: &Words, survey: &Survey) {
        let role = || survey.roles.get(words.rest()).copied().unwrap_or_default();
        match keyword {
            Keyword::Vertex => self.vertices_above += 1,
            Keyword::Uv => self.uvs_above += 1,
            Keyword::Object => (self.object, self.group) = (role(), Role::Object),
            Keyword::Group => self.group = role(),
            Keyword::UseMaterial => self.material = survey.materials[&*text::string(words.rest())],
            _ => {}
        }
    }

    pub fn role(&self) -> Role {
        self.group.within(self.object)
    }
}
