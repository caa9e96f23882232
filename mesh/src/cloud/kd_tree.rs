//! The nearest neighbours of a point, from a k-d tree that lies in one list.

use glam::Vec3;

const LEAF_POINTS: usize = 12;

pub(crate) struct KdTree {
    /// The tree is implicit: the middle node of each range splits the rest of that range.
    nodes: Vec<Node>,
}

struct Node {
    point: Vec3,
    index: u32,
    axis: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub index: usize,
    pub distance_squared: f32,
}

impl KdTree {
    pub fn new(points: &[Vec3]) -> Self {
        let node = |(index, &point)| Node {
            point,
            index,
            axis: 0,
        };
        let mut nodes = Vec::from_iter((0..).zip(points).map(node));
        divide(&mut nodes);
        Self { nodes }
    }

    /// Fills `found` with up to `count` neighbours, the nearest first. A point counts as its own.
    pub fn find(&self, place: Vec3, count: usize, found: &mut Vec<Neighbour>) {
        found.clear();
        search(&self.nodes, place, count, found);
    }

    /// For each of the tree's own points, the distance to its `others`-th nearest neighbour.
    pub fn kth_distances(&self, points: &[Vec3], others: usize) -> Vec<f32> {
        let mut found = Vec::new();
        let reach = |&point| {
            self.find(point, others + 1, &mut found);
            found.last().map_or(0.0, |far| far.distance_squared.sqrt())
        };
        points.iter().map(reach).collect()
    }
}

fn divide(nodes: &mut [Node]) {
    if nodes.len() <= LEAF_POINTS {
        return;
    }
    let widen =
        |(low, high): (Vec3, Vec3), node: &Node| (low.min(node.point), high.max(node.point));
    let (low, high) = nodes.iter().fold((Vec3::MAX, Vec3::MIN), widen);
    let axis = (high - low).max_position();
    let along = |a: &Node, b: &Node| a.point[axis].total_cmp(&b.point[axis]);
    let (below, middle, above) = nodes.select_nth_unstable_by(nodes.len() / 2, along);
    middle.axis = axis as u8;
    divide(below);
    divide(above);
}

fn search(nodes: &[Node], place: Vec3, count: usize, found: &mut Vec<Neighbour>) {
    if nodes.len() <= LEAF_POINTS {
        return nodes
            .iter()
            .for_each(|node| offer(node, place, count, found));
    }
    let (below, rest) = nodes.split_at(nodes.len() / 2);
    let (middle, above) = (&rest[0], &rest[1..]);
    let beyond = (place - middle.point)[middle.axis.into()];
    let [near, far] = if beyond < 0.0 {
        [below, above]
    } else {
        [above, below]
    };
    search(near, place, count, found);
    offer(middle, place, count, found);
    if found.len() < count || beyond * beyond < found[count - 1].distance_squared {
        search(far, place, count, found);
    }
}

#[inline]
fn offer(node: &Node, place: Vec3, count: usize, found: &mut Vec<Neighbour>) {
    let new = Neighbour {
        index: node.index as usize,
        distance_squared: node.point.distance_squared(place),
    };
    if found.len() < count {
        found.push(new);
    } else if new.distance_squared >= found[count - 1].distance_squared {
        return;
    }
    let mut at = found.len() - 1;
    while at > 0 && found[at - 1].distance_squared > new.distance_squared {
        found[at] = found[at - 1];
        at -= 1;
    }
    found[at] = new;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_trying_every_point_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [1, 5, 13, 700] {
            // On a coarse grid, so that many points share a coordinate or coincide.
            let mut point = || Vec3::from([9, 9, 2].map(|side| f32::from(random.u8(..side))));
            let points = Vec::from_iter((0..count).map(|_| point()));
            let (tree, mut found) = (KdTree::new(&points), Vec::new());
            for place in (0..50).map(|_| point() + 0.3) {
                tree.find(place, 8, &mut found);
                let mut all = Vec::from_iter(points.iter().map(|p| p.distance_squared(place)));
                all.sort_by(f32::total_cmp);
                all.truncate(8);
                let distance = |near: &Neighbour| points[near.index].distance_squared(place);
                assert_eq!(Vec::from_iter(found.iter().map(distance)), all);
            }
        }
    }
}
