//! Writes a network as an ONNX graph (opset 13). Each method returns the name of the value that it adds.

use anyhow::Result;
use serde::Serialize;
use tract_onnx::pb::attribute_proto::AttributeType;
pub use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{
    AttributeProto, GraphProto, ModelProto, NodeProto, OperatorSetIdProto, StringStringEntryProto, TensorProto,
    TensorShapeProto, TypeProto, ValueInfoProto, type_proto,
};

use super::ModelFile;

#[derive(Default)]
pub struct Graph {
    graph: GraphProto,
    metadata: Vec<StringStringEntryProto>,
}

#[derive(Clone, Copy)]
pub enum Dim {
    Fixed(usize),
    /// Known only when the network runs.
    Named(&'static str),
}

#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    Int(i64),
    Ints(&'a [i64]),
    Text(&'a str),
}

impl Graph {
    pub fn floats(&mut self, name: &str, dims: &[usize], values: &[f32]) -> String {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(name.to_owned(), DataType::Float, dims, bytes)
    }

    pub fn input(&mut self, name: &str, element: DataType, dims: &[Dim]) -> String {
        self.graph.input.push(value_info(name, element, dims));
        name.to_owned()
    }

    pub fn output(&mut self, name: &str, value: &str, dims: &[Dim]) {
        self.push("Identity", &[value], &[], name.to_owned());
        self.graph.output.push(value_info(name, DataType::Float, dims));
    }

    pub fn node(&mut self, op: &str, inputs: &[&str], attributes: &[(&str, Attribute)]) -> String {
        self.push(op, inputs, attributes, format!("{op}_{}", self.graph.node.len()))
    }

    /// A list of integers, as shapes and axes are given.
    pub fn ints(&mut self, values: &[i64]) -> String {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(format!("ints_{}", self.graph.initializer.len()), DataType::Int64, &[values.len()], bytes)
    }

    /// `value` with `count` zeros added at the end of `axis`, of `rank` axes.
    pub fn pad(&mut self, value: &str, rank: usize, axis: usize, count: usize) -> String {
        let mut pads = vec![0; 2 * rank];
        pads[rank + axis] = count as i64;
        let pads = self.ints(&pads);
        self.node("Pad", &[value, &pads], &[])
    }

    /// As in ONNX, 0 keeps an axis and -1 takes what is left.
    pub fn reshape(&mut self, value: &str, shape: &[i64]) -> String {
        let shape = self.ints(shape);
        self.node("Reshape", &[value, &shape], &[])
    }

    pub fn transpose(&mut self, value: &str, axes: &[i64]) -> String {
        self.node("Transpose", &[value], &[("perm", Attribute::Ints(axes))])
    }

    pub fn concat(&mut self, values: &[String], axis: i64) -> String {
        let values: Vec<&str> = values.iter().map(String::as_str).collect();
        self.node("Concat", &values, &[("axis", Attribute::Int(axis))])
    }

    /// Stores `value` as JSON, for [`ModelFile::metadata`].
    pub fn metadata(&mut self, key: &str, value: &impl Serialize) -> Result<()> {
        self.metadata.push(StringStringEntryProto { key: key.to_owned(), value: serde_json::to_string(value)? });
        Ok(())
    }

    pub fn into_bytes(self, name: &str) -> Vec<u8> {
        ModelFile::seal(self.into_proto(name))
    }

    pub fn into_proto(self, name: &str) -> ModelProto {
        ModelProto {
            ir_version: 7,
            opset_import: vec![OperatorSetIdProto { domain: String::new(), version: 13 }],
            producer_name: env!("CARGO_PKG_NAME").to_owned(),
            graph: Some(GraphProto { name: name.to_owned(), ..self.graph }),
            metadata_props: self.metadata,
            ..ModelProto::default()
        }
    }

    /// `raw_data` is little-endian.
    pub fn constant(&mut self, name: String, element: DataType, dims: &[usize], raw_data: Vec<u8>) -> String {
        let dims = dims.iter().map(|&dim| dim as i64).collect();
        let tensor =
            TensorProto { name: name.clone(), data_type: element as i32, dims, raw_data, ..Default::default() };
        self.graph.initializer.push(tensor);
        name
    }

    fn push(&mut self, op: &str, inputs: &[&str], attributes: &[(&str, Attribute)], output: String) -> String {
        self.graph.node.push(NodeProto {
            op_type: op.to_owned(),
            input: inputs.iter().map(|&input| input.to_owned()).collect(),
            output: vec![output.clone()],
            attribute: attributes.iter().map(|&(name, value)| attribute(name, value)).collect(),
            ..NodeProto::default()
        });
        output
    }
}

fn attribute(name: &str, value: Attribute) -> AttributeProto {
    let of = |kind: AttributeType| AttributeProto { name: name.to_owned(), r#type: kind as i32, ..Default::default() };
    match value {
        Attribute::Int(i) => AttributeProto { i, ..of(AttributeType::Int) },
        Attribute::Ints(ints) => AttributeProto { ints: ints.to_vec(), ..of(AttributeType::Ints) },
        Attribute::Text(text) => AttributeProto { s: text.into(), ..of(AttributeType::String) },
    }
}

fn value_info(name: &str, element: DataType, dims: &[Dim]) -> ValueInfoProto {
    let dim = dims.iter().map(|&dim| {
        let value = match dim {
            Dim::Fixed(size) => dimension::Value::DimValue(size as i64),
            Dim::Named(name) => dimension::Value::DimParam(name.to_owned()),
        };
        Dimension { value: Some(value), ..Dimension::default() }
    });
    let tensor = type_proto::Tensor { elem_type: element as i32, shape: Some(TensorShapeProto { dim: dim.collect() }) };
    let kind = TypeProto { value: Some(type_proto::Value::TensorType(tensor)), ..TypeProto::default() };
    ValueInfoProto { name: name.to_owned(), r#type: Some(kind), ..ValueInfoProto::default() }
}
