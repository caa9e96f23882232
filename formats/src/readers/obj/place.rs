//! What the lines above a face say about it.

use super::survey::{Keyword, Survey, name_of};
use crate::scene::{Node, Role};
use crate::text::{self, Words};

#[derive(Default)]
pub(super) struct Place {
    /// Negative indices count back from these two.
    pub vertices_above: usize,
    pub uvs_above: usize,
    /// Its number in [`Survey::materials`].
    pub material: usize,
    /// Its group or else its object, as an index into [`Survey::nodes`].
    pub node: Option<usize>,
    pub role: Role,
    object: Option<usize>,
}

impl Place {
    /// Takes note of the next line.
    #[inline]
    pub fn follow(&mut self, keyword: Keyword, words: &Words, survey: &Survey) {
        match keyword {
            Keyword::Vertex => self.vertices_above += 1,
            Keyword::Uv => self.uvs_above += 1,
            Keyword::Object | Keyword::Group => {
                let parent = self.object.filter(|_| matches!(keyword, Keyword::Group));
                let name = name_of(words);
                self.node = survey.node_indices.get(&Node { name, parent }).copied();
                self.role = survey.role_of(self.node);
                if let Keyword::Object = keyword {
                    self.object = self.node;
                }
            }
            Keyword::UseMaterial => self.material = survey.materials[&*text::string(words.rest())],
            _ => {}
        }
    }
}
