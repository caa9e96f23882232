//! What the lines above a face say about it.

use super::summary::{Keyword, Summary, name_of};
use crate::scene::{Node, Role};
use crate::text::{self, Words};

#[derive(Default)]
pub(super) struct State {
    /// Negative indices count back from these two.
    pub vertices_above: usize,
    pub uvs_above: usize,
    /// Its number in [`Summary::materials`].
    pub material: usize,
    /// Its group or else its object, as an index into [`Summary::nodes`].
    pub node: Option<usize>,
    pub role: Role,
    object: Option<usize>,
}

impl State {
    /// Takes note of the next line.
    #[inline]
    pub fn follow(&mut self, keyword: Keyword, words: &Words, summary: &Summary) {
        match keyword {
            Keyword::Vertex => self.vertices_above += 1,
            Keyword::Uv => self.uvs_above += 1,
            Keyword::Object | Keyword::Group => {
                let parent = self.object.filter(|_| matches!(keyword, Keyword::Group));
                let name = name_of(words);
                self.node = summary.node_indices.get(&Node { name, parent }).copied();
                self.role = summary.role_of(self.node);
                if let Keyword::Object = keyword {
                    self.object = self.node;
                }
            }
            Keyword::UseMaterial => self.material = summary.materials[&*text::string(words.rest())],
            _ => {}
        }
    }
}
