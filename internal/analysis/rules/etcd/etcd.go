// Package etcd holds the rules about etcd's members and storage.
package etcd
