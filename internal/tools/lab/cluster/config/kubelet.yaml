apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509:
    clientCAFile: ${state}/pki/ca.crt
clusterDomain: cluster.local
clusterDNS: ["${address}"]
maxPods: 250
# What follows keeps the kubelet from judging or changing the host.
cgroupDriver: cgroupfs
evictionHard: {imagefs.available: 1Gi, memory.available: 100Mi, nodefs.available: 1Gi}
failSwapOn: false
imageGCHighThresholdPercent: 100
makeIPTablesUtilChains: false
oomScoreAdj: 0
volumePluginDir: /var/lib/flexvolume
