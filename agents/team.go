// Package agents is the one loop in which a team of agents answers a customer.
package agents
