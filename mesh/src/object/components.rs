//! Connected components, by union-find over welded vertices.

use super::submesh::Submesh;

/// The connected components of a submesh, which the rules call its pieces.
pub(super) struct Components<'p, 'a> {
    submesh: &'p Submesh<'a>,
    number_of_joint: Vec<u32>,
    pub count: usize,
}

impl<'p, 'a> Components<'p, 'a> {
    pub fn of(submesh: &'p Submesh<'a>) -> Self {
        const UNUSED: u32 = u32::MAX;
        // Each joint points to an earlier one of its piece, and the first to itself.
        let mut links = vec![UNUSED; submesh.welded.surface.positions.len()];
        for triangle in submesh.indices() {
            let roots = submesh.welded.joints(triangle).map(|mut joint| {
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
            submesh,
            number_of_joint: links,
            count: count as usize,
        }
    }

    pub fn number_of(&self, triangle: u32) -> usize {
        self.number_of_joint[self.submesh.welded.joints(triangle)[0]] as usize
    }

    pub fn piece(&self, number: usize) -> Submesh<'a> {
        self.submesh.filter(|index| self.number_of(index) == number)
    }

    /// `None` if there are too many for any rule to be worth its time.
    pub fn each(&self) -> Option<Vec<Submesh<'a>>> {
        const MOST: usize = 20_000;
        if self.count > MOST {
            return None;
        }
        let mut pieces = vec![Vec::new(); self.count];
        for index in self.submesh.indices() {
            pieces[self.number_of(index)].push(index);
        }
        Some(pieces.into_iter().map(|i| self.submesh.with(i)).collect())
    }
}
