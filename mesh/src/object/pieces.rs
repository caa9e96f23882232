//! Which triangles hang together.

use super::patch::Patch;

/// The connected pieces of a patch.
pub(super) struct Pieces<'p, 'a> {
    patch: &'p Patch<'a>,
    number_of_joint: Vec<u32>,
    pub count: usize,
}

impl<'p, 'a> Pieces<'p, 'a> {
    pub fn of(patch: &'p Patch<'a>) -> Self {
        const UNUSED: u32 = u32::MAX;
        // Each joint points to an earlier one of its piece, and the first to itself.
        let mut links = vec![UNUSED; patch.joined.surface.positions.len()];
        for triangle in patch.indices() {
            let roots = patch.joined.joints(triangle).map(|mut joint| {
                if links[joint] == UNUSED {
                    links[joint] = joint as u32;
                }
                while links[joint] as usize != joint {
                    links[joint] = links[links[joint] as usize];
                    joint = links[joint] as usize;
                }
                joint
            });
            let first = roots[0].min(roots[1]).min(roots[2]);
            for root in roots {
                links[root] = first as u32;
            }
        }
        let mut count = 0;
        for joint in 0..links.len() {
            if links[joint] as usize == joint {
                links[joint] = count;
                count += 1;
            } else if links[joint] != UNUSED {
                links[joint] = links[links[joint] as usize];
            }
        }
        Self {
            patch,
            number_of_joint: links,
            count: count as usize,
        }
    }

    pub fn number_of(&self, triangle: u32) -> usize {
        self.number_of_joint[self.patch.joined.joints(triangle)[0]] as usize
    }

    pub fn piece(&self, number: usize) -> Patch<'a> {
        self.patch.filter(|index| self.number_of(index) == number)
    }

    /// `None` for so many that the patch is dust, which no rule should spend time on.
    pub fn each(&self) -> Option<Vec<Patch<'a>>> {
        const MOST: usize = 20_000;
        if self.count > MOST {
            return None;
        }
        let mut pieces = vec![Vec::new(); self.count];
        for index in self.patch.indices() {
            pieces[self.number_of(index)].push(index);
        }
        Some(pieces.into_iter().map(|i| self.patch.with(i)).collect())
    }
}
