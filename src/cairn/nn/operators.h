#pragma once

#include "cairn/nn/plan.h"

namespace cairn::nn {

/// Refuses unsupported operators by name, and moves activations and quantisation into the nodes before them.
void check_and_fuse(Model& model);

/// Throws InputError if an operator cannot take its attributes, or the size that reaches it.
Plan compile(const Model& model, const std::vector<TensorShape>& input_shapes);

// Each adds the steps of one node to a plan. These compute (layers.cpp):
void plan_convolution(Planner& planner, const Node& node);
void plan_linear(Planner& planner, const Node& node);
void plan_arithmetic(Planner& planner, const Node& node);
void plan_pooling(Planner& planner, const Node& node);
void plan_mean(Planner& planner, const Node& node);
void plan_length(Planner& planner, const Node& node);

// And these only move elements, which stay quantised if they are (moves.cpp):
void plan_concat(Planner& planner, const Node& node);
void plan_split(Planner& planner, const Node& node);
void plan_slice(Planner& planner, const Node& node);
void plan_gather(Planner& planner, const Node& node);
void plan_shuffle(Planner& planner, const Node& node);
void plan_resize(Planner& planner, const Node& node);
void plan_flatten(Planner& planner, const Node& node);

}  // namespace cairn::nn
