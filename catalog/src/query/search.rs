//! Finding the stored shapes nearest to an embedding.

use shapeclip::Info;

use crate::{
    Error, ShapeId, Source,
    store::{Catalog, files, portraits},
};

/// A file that a search found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// Where it was when it was last classified.
    pub source: Source,
    /// The cosine between the query and the shape.
    pub score: f32,
    /// The shape that it holds.
    pub shape: ShapeId,
}

impl Catalog {
    /// Every shape with its cosine to `query`, a unit vector from `model`, best first. Shapes that
    /// another model embedded are left out.
    pub fn rank(&self, model: &Info, query: &[f32]) -> Result<Vec<(f32, ShapeId)>, Error> {
        let mut ranked = self.read_as_it_is(|db| portraits::cosines(db, &model.model_id, query))?;
        if ranked.is_empty()
            && let Some(found) = self.read_as_it_is(portraits::model_names)?
        {
            let asked = model.model.clone();
            return Err(Error::OtherModel { asked, found });
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        Ok(ranked)
    }

    /// The `top` files of the shapes that [`Catalog::rank`] puts first.
    pub fn search(&self, model: &Info, query: &[f32], top: usize) -> Result<Vec<Hit>, Error> {
        let ranked = self.rank(model, query)?;
        self.read_as_it_is(|db| {
            let mut hits = Vec::new();
            for (score, shape) in ranked {
                if hits.len() >= top {
                    break;
                }
                let files = files::sources_holding(db, shape)?.into_iter();
                hits.extend(files.map(|source| Hit {
                    source,
                    score,
                    shape,
                }));
            }
            hits.truncate(top);
            Ok(hits)
        })
    }

    /// A shape's search vector, if the model has made one.
    pub fn vector_of(&self, shape: ShapeId, model: &Info) -> Result<Option<Vec<f32>>, Error> {
        self.read_as_it_is(|db| portraits::vector(db, shape, &model.model_id))
    }

    /// A shape's upright picture, as a JPEG file, once it has been classified.
    pub fn thumbnail_jpeg(&self, shape: ShapeId) -> Result<Option<Vec<u8>>, Error> {
        self.read_as_it_is(|db| portraits::thumbnail(db, shape))
    }
}

/// The caption that stands for a user's words: it says what kind of picture the shapes are.
pub fn search_prompt(query: &str) -> Result<String, Error> {
    match query.trim() {
        "" => Err(shapeclip::Error::BadOption("the query is empty".to_owned()).into()),
        words => Ok(format!("a 3d model of {words}")),
    }
}
