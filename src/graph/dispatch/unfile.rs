//! Takes a record out of the graph again. The equipment that it named stays, as alarms may have come to use it.

use super::Record;
use crate::graph::{Graph, Kind};

impl Graph {
    pub fn unfile_records(&mut self, records: &[Record]) {
        for record in records {
            let Some(document) = self.get(Kind::Document, &record.document_name(), None) else { continue };
            self.remove_record(document, &record.source);
            let entity = self.edit(document);
            entity.retired = true;
            entity.links.clear();
        }
        self.reindex();
    }
}
