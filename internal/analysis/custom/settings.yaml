# What an administrator may set in OpenShift, and how each setting shows when it is wrong.
#
# kind      KIND.GROUP, perhaps with /NAMESPACE/NAME
# made      "any" where a stock cluster has no such object but those named in stock, and "later" where the install makes some
# fields    by path, which goes through lists. A field is customised where it is neither empty nor stock
#   stock     an expression for the values that a cluster comes with; "*" where they vary, so that only an edit counts
#   where     for a list, the field that must be true in one of its items
#   causes    an expression for the lower-case errors that hardly anything else brings about
#   touches   one for the errors in which it may have a part
#   unsupported  why support does not cover it

- area: Support
  kind: ClusterVersion.config.openshift.io
  fields:
    spec.overrides: {where: unmanaged, unsupported: "the cluster version operator leaves these objects alone, and starts no update", causes: "ownership via cluster version overrides"}
- area: Updates
  kind: ClusterVersion.config.openshift.io
  fields:
    spec.upstream: {causes: "retrieve available updates|remotefailed|responsefailed|responseinvalid"}
    spec.channel: {stock: "*", causes: 'not found in the \S+ channel|versionnotfound'}
    spec.desiredUpdate.force: {}
    spec.desiredUpdate.image: {stock: "*", causes: "unable to download and prepare the update|cannot be verified"}
    spec.desiredUpdate.version: {stock: "*", touches: "precondition|not a recommended update|downgrade"}
    spec.capabilities: {stock: "vCurrent", touches: "capabilit|no matches for kind"}
    spec.signatureStores: {causes: "cannot be verified|signature store"}
- area: Feature set
  kind: FeatureGate.config.openshift.io
  fields:
    spec.featureSet: {stock: Default|LatencySensitive|OKD, unsupported: "it cannot be taken back, and no minor update is possible", causes: "featuregatesupgradeable|does not allow updates", touches: "feature.?(?:gate|set)|techpreview"}
    spec.customNoUpgrade: {unsupported: "no minor update is possible", causes: "unrecognized feature gate|cannot set feature gate", touches: "feature.?gate"}

- area: Proxy
  kind: Proxy.config.openshift.io
  fields:
    spec.httpProxy: {causes: 'invalid httpproxy|httpproxy requires|"http://[^"]*": proxyconnect', touches: "proxyconnect|proxy authentication"}
    spec.httpsProxy: {causes: 'invalid httpsproxy|httpsproxy requires|"https://[^"]*": (?:proxyconnect|proxy authentication)', touches: "proxyconnect|proxy authentication"}
    spec.noProxy: {causes: "invalid noproxy", touches: '": (?:forbidden|service unavailable|bad gateway)$'}
    spec.readinessEndpoints: {touches: "readinessendpoint"}
- area: Certificates and trust
  kind: Proxy.config.openshift.io
  fields:
    spec.trustedCA: {causes: "failed to validate configmap reference for proxy trustedca|trustbundlevalidation", touches: "unknown authority|trust.?bundle"}
- area: Certificates and trust
  kind: ConfigMap/openshift-config
  made: later
- area: Certificates and trust
  kind: APIServer.config.openshift.io
  fields:
    spec.servingCerts: {touches: 'user-serving-cert-\d+.*(?:not found|invalid|missing)|namedcert|:6443\S* .*x509'}
    spec.clientCA: {touches: "user-client-ca|client-ca.*(?:not found|invalid|does not contain)"}

- area: API servers
  kind: APIServer.config.openshift.io
  fields:
    spec.encryption: {stock: identity, touches: "encryption\\w*degraded|no matching (?:key|prefix)|unable to transform key|kms"}
    spec.audit: {stock: Default, causes: "auditpolicy\\w*degraded|unknown audit profile|audit policy", touches: "audit"}
    spec.tlsSecurityProfile: {causes: "protocol version not supported|no cipher suite|unknown tls version|ciphersuites", touches: "handshake failure|tls ?1\\.3|cipher"}
    spec.additionalCORSAllowedOrigins: {causes: "cors"}
- area: API servers
  kind: Project.config.openshift.io
  fields:
    spec.projectRequestTemplate: {causes: 'templates\.template\.openshift\.io \S+ not found|project template|projectrequest|(?:request|creat)\w* (?:a |new )?project\b'}
    spec.projectRequestMessage: {}
- {area: API servers, kind: FlowSchema.flowcontrol.apiserver.k8s.io, made: later, fields: {spec: {stock: "*", touches: "too many requests|\\b429\\b|throttl"}}}
- area: API servers
  kind: PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io
  made: later
  fields: {spec.limited: {stock: "*", causes: "too many requests|status\\W+429"}}
- area: API servers
  kind: Etcd.operator.openshift.io
  fields:
    spec.controlPlaneHardwareSpeed: {touches: "heartbeat|leader (?:changed|election)"}
    spec.backendQuotaGiB: {stock: "8", touches: "database space|quota"}

- area: Authentication
  kind: Authentication.config.openshift.io
  fields:
    spec.type: {stock: IntegratedOAuth, touches: "oauth|oidc|unauthorized"}
    spec.serviceAccountIssuer: {causes: "invalididentitytoken|no openidconnect provider|invalid_grant.*issuer|aadsts70021", touches: "invalid bearer token|token.*issuer|webidentityerr"}
    spec.oauthMetadata: {touches: "well-known|oauth.?metadata"}
    spec.webhookTokenAuthenticator: {stock: webhook-authentication-integrated-oauth, touches: "webhook.*authenticat|invalid bearer token"}
    spec.oidcProviders: {causes: "oidc: |externaloidc", touches: "oidc|issuer"}
- area: Authentication
  kind: OAuth.config.openshift.io
  fields:
    spec.identityProviders: {}
    spec.identityProviders.htpasswd: {touches: "htpasswd"}
    spec.identityProviders.ldap.url: {causes: "multiple entries found|ldap result code (?:32|34|201)|no entries (?:found )?matching"}
    spec.identityProviders.ldap.attributes: {causes: "could not retrieve a uid|no (?:valid )?(?:id|uid) attribute"}
    spec.identityProviders.openID.claims: {causes: "could not (?:retrieve|find) \\w* ?(?:id )?claim|no value found for claims"}
    spec.identityProviders.openID.extraScopes: {causes: "invalid.scope"}
    spec.identityProviders.github.organizations: {causes: "not a member of any allowed org"}
    spec.identityProviders.github.teams: {causes: "not a member of any allowed teams"}
    spec.identityProviders.google.hostedDomain: {causes: "hd claim|hosted domain"}
    spec.identityProviders.requestHeader: {touches: "request.?header|client certificate"}
    spec.tokenConfig: {stock: "86400", causes: "inactivity.?timeout|accesstokenmaxage", touches: "token (?:is |has )?expired|timed out token"}
    spec.templates: {causes: "user-template|(?:login|error|provider.?selection) template"}
- {area: Authentication, kind: OAuthClient.oauth.openshift.io, made: later, fields: {redirectURIs: {stock: "*", causes: "redirect.?uri"}}}

- area: Ingress
  kind: Ingress.config.openshift.io
  fields:
    spec.domain: {stock: "*"}
    spec.appsDomain: {touches: "no such host|certificate is valid for"}
    spec.componentRoutes: {touches: "custom.?route|routercerts|componentroute"}
    spec.requiredHSTSPolicies: {causes: "hsts|max-age|includesubdomains"}
    spec.loadBalancer: {stock: "*", touches: "load.?balancer"}
- area: Ingress
  kind: IngressController.operator.openshift.io
  made: later
  fields:
    spec.replicas: {stock: "*"}
    spec.domain: {stock: "*", causes: "conflicts with: |domain is (?:already )?in use", touches: "dnsready|no such host"}
    spec.defaultCertificate: {touches: "router-?certs|default.?certificate|x509.*\\.apps\\.|\\.apps\\..*x509"}
    spec.nodePlacement: {touches: "router-\\S+ .*(?:cannot be scheduled|unschedulable)|podsscheduled"}
    spec.routeSelector: {touches: "not (?:yet )?admitted|no ingress for host|route.*(?:503|not yet available)"}
    spec.namespaceSelector: {touches: "not (?:yet )?admitted|no ingress for host|route.*(?:503|not yet available)"}
    spec.routeAdmission.namespaceOwnership: {causes: "hostalreadyclaimed|route in another namespace holds"}
    spec.routeAdmission.wildcardPolicy: {causes: "wildcard routes are not allowed"}
    spec.endpointPublishingStrategy: {stock: "*", touches: "load.?balancer|canary|didn't have free ports"}
    spec.endpointPublishingStrategy.hostNetwork.protocol: {stock: TCP, causes: "proxy protocol", touches: "canary.*(?:eof|reset)|route.*(?:eof|reset by peer)"}
    spec.endpointPublishingStrategy.nodePort.protocol: {stock: TCP, touches: "canary.*(?:eof|reset)|route.*(?:eof|reset by peer)"}
    spec.endpointPublishingStrategy.loadBalancer.allowedSourceRanges: {causes: "(?:canary|routehealth|\\.apps\\.).*(?:timeout|deadline exceeded)"}
    spec.endpointPublishingStrategy.loadBalancer.scope: {stock: External, causes: "scope was changed|changed the scope"}
    spec.endpointPublishingStrategy.loadBalancer.providerParameters: {stock: "*", touches: "subnet|eipalloc|load balancer type"}
    spec.tlsSecurityProfile: {causes: "protocol version|no cipher|unable to set ssl cipher", touches: "handshake failure|cipher"}
    spec.clientTLS: {causes: "certificate required|tls: bad certificate", touches: "client.?ca|crl"}
    spec.httpHeaders: {touches: "header|haproxy|\\b400\\b"}
    spec.httpErrorCodePages: {causes: "error-page|errorfile"}
    spec.httpCompression: {causes: "compression"}
    spec.httpEmptyRequestsPolicy: {stock: Respond}
    spec.logging: {causes: "log-format|syslog", touches: "haproxy"}
    spec.tuningOptions: {touches: "haproxy|reloading router|\\b50[234]\\b"}
    spec.tuningOptions.maxConnections: {causes: "cannot raise fd limit|maxconn|fd limit"}
    spec.tuningOptions.headerBufferBytes: {causes: "bufsize|header.* too (?:large|long)|\\b431\\b", touches: "\\b(?:400|502)\\b"}
    spec.tuningOptions.threadCount: {causes: "nbthread"}
    spec.tuningOptions.serverTimeout: {causes: "gateway time-?out|\\b504\\b"}
    spec.tuningOptions.clientTimeout: {causes: "request time-?out|\\b408\\b"}
    spec.tuningOptions.tunnelTimeout: {touches: "websocket"}
- area: Ingress
  kind: Console.operator.openshift.io
  fields:
    spec.route: {touches: "custom.?route|console-custom"}
    spec.customization: {stock: "*", touches: "customlogo|custom.?logo|perspective|console-config"}
    spec.plugins: {stock: "monitoring-plugin|networking-console-plugin"}
    spec.ingress: {touches: "console.?url"}
- {area: Ingress, kind: ConsolePlugin.console.openshift.io, made: later, fields: {spec.backend: {stock: "*", touches: "plugin"}}}

- area: DNS
  kind: DNS.operator.openshift.io
  fields:
    spec.servers: {touches: "corefile|plugin/|server misbehaving|servfail"}
    spec.upstreamResolvers: {stock: "Sequential|SystemResolvConf|53", touches: "plugin/(?:errors|forward)|server misbehaving|servfail"}
    spec.cache: {touches: "no such host"}
    spec.nodePlacement: {causes: "no dns pods are (?:desired|available)|daemonset has no pods", touches: "dns.*(?:not available|unschedulable)"}
- area: DNS
  kind: DNS.config.openshift.io
  fields:
    spec: {stock: "*", touches: "dnsready|failedzones|provision in some zones"}

- area: Network
  kind: Network.config.openshift.io
  fields:
    spec.externalIP: {causes: "externalips?\\b.*(?:disabled|not allowed|forbidden)|autoassigncidrs"}
    spec.serviceNodePortRange: {stock: "30000-32767", causes: "port range|not in the valid range|range is full"}
    spec.clusterNetwork: {stock: "*", causes: "no subnets available|cannot change clusternetwork|hostprefix", touches: "cidr|overlap|ip addresses available"}
    spec.serviceNetwork: {stock: "*", causes: "cannot change servicenetwork"}
    spec.networkType: {stock: "*", causes: "cannot change default network type|network type"}
- area: Network
  kind: Network.operator.openshift.io
  fields:
    spec.additionalNetworks: {touches: "network-?attachment|additional.?network|error adding container to network|cni config"}
    spec.defaultNetwork: {stock: "*", touches: "invalidoperatorconfig|unsafe configuration|invalid configuration"}
    spec.defaultNetwork.ovnKubernetesConfig.mtu: {stock: "*", causes: "\\bmtu\\b"}
    spec.defaultNetwork.ovnKubernetesConfig.genevePort: {stock: "6081", causes: "geneve"}
    spec.defaultNetwork.ovnKubernetesConfig.ipsecConfig: {stock: Disabled, touches: "ipsec|libreswan|pluto"}
    spec.defaultNetwork.ovnKubernetesConfig.gatewayConfig: {touches: "gateway|masquerade|forwarding"}
    spec.defaultNetwork.ovnKubernetesConfig.ipv4: {causes: "join.?subnet|transit.?switch|overlaps"}
    spec.defaultNetwork.ovnKubernetesConfig.v4InternalSubnet: {causes: "v4internalsubnet|overlaps"}
    spec.defaultNetwork.ovnKubernetesConfig.hybridOverlayConfig: {causes: "hybrid"}
    spec.migration: {touches: "migration|\\bmtu\\b"}
    spec.disableMultiNetwork: {touches: "multus|multi.?network"}
    spec.kubeProxyConfig: {touches: "kube-?proxy"}
    spec.exportNetworkFlows: {touches: "netflow|sflow|ipfix"}
- {area: Network, kind: AdminNetworkPolicy.policy.networking.k8s.io, made: any, fields: {spec: {touches: "i/o timeout|deadline exceeded|timed out"}}}
- {area: Network, kind: BaselineAdminNetworkPolicy.policy.networking.k8s.io, made: any, fields: {spec: {touches: "i/o timeout|deadline exceeded|timed out"}}}
- {area: Network, kind: EgressIP.k8s.ovn.org, made: any, fields: {spec.egressIPs: {causes: "no (?:assignable|matching) nodes|egress ?ip"}}}
- {area: Network, kind: NodeNetworkConfigurationPolicy.nmstate.io, made: any, fields: {spec.desiredState: {touches: "nmstate|br-ex|interface|\\bmtu\\b"}}}

- area: Images
  kind: Image.config.openshift.io
  fields:
    spec.allowedRegistriesForImport: {causes: 'not allowed by (?:whitelist|allowlist)|imagestream\S* \S+ .*is invalid|importing images from registry'}
    spec.registrySources: {touches: "registries\\.conf|policy\\.json|registries config"}
    spec.registrySources.allowedRegistries: {causes: "rejected by policy"}
    spec.registrySources.blockedRegistries: {causes: "is blocked in|rejected by policy"}
    spec.registrySources.insecureRegistries: {causes: "invalid entry for insecure"}
    spec.registrySources.containerRuntimeSearchRegistries: {causes: "short.name", touches: "unqualified"}
    spec.additionalTrustedCA: {touches: "(?:pull|pinging|import).*x509"}
    spec.externalRegistryHostnames: {touches: "registry.*host"}
- {area: Images, kind: ImageContentSourcePolicy.operator.openshift.io, made: any}
- {area: Images, kind: ImageDigestMirrorSet.config.openshift.io, made: any}
- {area: Images, kind: ImageTagMirrorSet.config.openshift.io, made: any}
- {area: Images, kind: ClusterImagePolicy.config.openshift.io, made: any, stock: openshift}
- area: Images
  kind: Config.imageregistry.operator.openshift.io
  fields:
    spec.storage: {stock: "*", touches: "storage configuration|storage backend|bucket|s3aws|blob"}
    spec.storage.emptyDir: {stock: "*", causes: 'image-registry\.openshift-image-registry.*(?:manifest|blob) unknown'}
    spec.replicas: {stock: "*", causes: "more than one replica of the image registry"}
    spec.rolloutStrategy: {stock: RollingUpdate}
    spec.readOnly: {causes: "(?:push|upload|writing).*(?:405|method not allowed|unsupported)"}
    spec.requests: {causes: "(?:pull|push|manifest|blob).*(?:too ?many ?requests|429)"}
    spec.disableRedirect: {}
    spec.defaultRoute: {touches: "default-route"}
    spec.routes: {touches: "route"}
    spec.proxy: {causes: "proxyconnect.*(?:s3|storage|blob)|(?:s3|storage|blob).*proxyconnect"}
    spec.resources: {}
    spec.nodeSelector: {}
    spec.tolerations: {}
    spec.affinity: {}
- area: Images
  kind: ImagePruner.imageregistry.operator.openshift.io
  fields:
    spec.schedule: {causes: "pruner.*schedule|schedule.*pruner"}
    spec.suspend: {}
    spec.ignoreInvalidImageReferences: {stock: "*", causes: "invalid (?:image|docker image|container image) reference"}
    spec.keepTagRevisions: {stock: "3", touches: "image-registry.*manifest unknown"}
    spec.keepYoungerThanDuration: {touches: "image-registry.*manifest unknown"}
- area: Images
  kind: Config.samples.operator.openshift.io
  fields:
    spec.samplesRegistry: {causes: "imagestream import|failedimageimports"}
    spec.architectures: {stock: "*", causes: "architecture.*(?:unsupported|cannot be changed)|cannot change architectures"}
    spec.skippedImagestreams: {}
    spec.skippedTemplates: {}
- area: Images
  kind: Build.config.openshift.io
  fields:
    spec.buildDefaults: {touches: "build"}
    spec.buildDefaults.gitProxy: {causes: "(?:git|clone|fetchsource).*proxy"}
    spec.buildDefaults.resources: {causes: "build.*(?:oomkilled|out of memory)|outofmemorykilled"}
    spec.buildOverrides: {touches: "build"}

- area: Scheduling
  kind: Scheduler.config.openshift.io
  fields:
    spec.defaultNodeSelector: {touches: "node affinity/selector|node label selector"}
    spec.mastersSchedulable: {stock: "*"}
    spec.policy: {causes: "policy.?config|scheduler.*policy|policy.*scheduler"}
    spec.profile: {stock: LowNodeUtilization}
- area: Scheduling
  kind: KubeDescheduler.operator.openshift.io
  made: any
  fields:
    spec.profiles: {touches: "deschedul"}
    spec.profileCustomizations.podLifetime: {causes: "podlifetime"}
    spec.profileCustomizations: {touches: "deschedul"}
- {area: Scheduling, kind: PriorityClass.scheduling.k8s.io, made: later, fields: {value: {stock: "*", touches: "preempted"}, globalDefault: {touches: "preempted"}}}
- area: Scheduling
  kind: ClusterResourceOverride.operator.autoscaling.openshift.io
  made: any
  fields: {spec.podResourceOverride: {touches: "insufficient (?:cpu|memory)|must be less than or equal to|exceeded quota"}}
- {area: Scheduling, kind: ClusterResourceQuota.quota.openshift.io, made: any}

- area: Nodes
  kind: Node.config.openshift.io
  fields:
    spec.cgroupMode: {stock: v2, causes: "cgroup ?v1|cgroupmode", touches: "cgroup"}
    spec.workerLatencyProfile: {stock: Default, causes: "latency.?profile"}
    spec.minimumKubeletVersion: {causes: "kubelet version is outdated|minimum.?kubelet"}
- area: Nodes
  kind: MachineConfig.machineconfiguration.openshift.io
  made: any
  stock: '9[78]-.+-generated-kubelet|99-(?:master|worker|arbiter)-(?:ssh|generated-.*)|rendered-.*|0[01]-(?:master|worker|arbiter).*'
  fields:
    spec.config.storage.links: {causes: "links section"}
    spec.config.storage.directories: {causes: "directories section"}
    spec.config.storage.disks: {causes: "disks section"}
    spec.config.storage.filesystems: {causes: "filesystems section"}
    spec.config.storage.raid: {causes: "raid section"}
    spec.config.storage.files.append: {causes: "includes append"}
    spec.config.storage.files.user: {causes: "failed to retrieve (?:userid|file ownership)"}
    spec.config.passwd.users: {causes: "passwd (?:user )?section|non-core user|user must be core|ssh keys?.*not reconcilable"}
    spec.config.passwd.groups: {causes: "passwd groups"}
    spec.config.systemd.units: {touches: "error enabling unit|failed to (?:enable|start|restart)|dependency failed"}
    spec.fips: {causes: "fips"}
    spec.kernelArguments: {touches: "kargs|kernel arg"}
    spec.kernelType: {stock: default, causes: "kerneltype|kernel type|kernel-rt|realtime kernel"}
    spec.extensions: {causes: "invalid extensions|extensions? .*not (?:found|supported)"}
    spec.osImageURL: {causes: "osimageurl", touches: "failed to update os"}
- area: Nodes
  kind: KubeletConfig.machineconfiguration.openshift.io
  made: any
  fields:
    spec.kubeletConfig.maxPods: {causes: "too many pods|outofpods", touches: "no ip addresses available|range is full"}
    spec.kubeletConfig.podsPerCore: {causes: "too many pods|outofpods"}
    spec.kubeletConfig.podPidsLimit: {causes: "resource temporarily unavailable|create native thread|pthread_create|create new os thread"}
    spec.kubeletConfig.systemReserved: {causes: "invalid node allocatable|systemreserved|system-reserved", touches: "insufficient (?:cpu|memory)|outof(?:cpu|memory)|systemmemoryexceeds"}
    spec.kubeletConfig.kubeReserved: {causes: "invalid node allocatable|kubereserved", touches: "insufficient (?:cpu|memory)|outof(?:cpu|memory)"}
    spec.kubeletConfig.reservedSystemCPUs: {causes: "reserved.?(?:system)?.?cpus", touches: "insufficient cpu"}
    spec.kubeletConfig.reservedMemory: {causes: "reserved.?memory|total amount \\S+ of type \\S*memory"}
    spec.kubeletConfig.evictionHard: {causes: "eviction.?hard|eviction (?:signal|threshold)", touches: "low on resource|(?:disk|memory).?pressure"}
    spec.kubeletConfig.evictionSoft: {causes: "grace period must be specified|eviction.?soft", touches: "low on resource|(?:disk|memory).?pressure"}
    spec.kubeletConfig.imageGCHighThresholdPercent: {causes: "imagegc\\w*threshold|image-gc", touches: "garbage collect|freediskspacefailed"}
    spec.kubeletConfig.cpuManagerPolicy: {causes: "cpu.?manager|static policy"}
    spec.kubeletConfig.cpuManagerPolicyOptions: {causes: "smtalignment|smt alignment"}
    spec.kubeletConfig.memoryManagerPolicy: {causes: "memory.?manager"}
    spec.kubeletConfig.topologyManagerPolicy: {causes: "topologyaffinityerror|topology locality|topology.?manager"}
    spec.kubeletConfig.allowedUnsafeSysctls: {causes: "sysctl"}
    spec.kubeletConfig.containerLogMaxSize: {causes: "container.?log.?max"}
    spec.kubeletConfig.failSwapOn: {causes: "swap"}
    spec.kubeletConfig.kubeAPIQPS: {touches: "throttling|rate limiter"}
    spec.kubeletConfig.runtimeRequestTimeout: {touches: "context deadline exceeded|context canceled"}
    spec.kubeletConfig.nodeStatusUpdateFrequency: {touches: "stopped posting node status"}
    spec.kubeletConfig.featureGates: {causes: "feature.?gates"}
    spec.kubeletConfig.clusterDNS: {causes: "clusterdns"}
    spec.tlsSecurityProfile: {causes: "10250.*(?:protocol version|handshake)|tls.?cipher"}
    spec.autoSizingReserved: {touches: "node-sizing|auto.?siz"}
- area: Nodes
  kind: ContainerRuntimeConfig.machineconfiguration.openshift.io
  made: any
  fields:
    spec.containerRuntimeConfig.pidsLimit: {causes: "pids.?limit|resource temporarily unavailable|create native thread|pthread_create"}
    spec.containerRuntimeConfig.overlaySize: {causes: "overlay.?size|project quota|disk quota exceeded", touches: "no space left"}
    spec.containerRuntimeConfig.logSizeMax: {causes: "log.?size"}
    spec.containerRuntimeConfig.logLevel: {causes: "invalid loglevel"}
    spec.containerRuntimeConfig.defaultRuntime: {causes: "defaultruntime", touches: "crun|runc"}
- area: Nodes
  kind: MachineConfigPool.machineconfiguration.openshift.io
  made: any
  stock: master|worker|arbiter
  fields:
    spec.paused: {}
    spec.maxUnavailable: {stock: "1", causes: "maxunavailable"}
- area: Nodes
  kind: MachineConfiguration.operator.openshift.io
  fields:
    spec.nodeDisruptionPolicy: {causes: "disruption.?policy", touches: "(?:reload|restart)\\w* .*service"}
    spec.managedBootImages: {stock: "*", causes: "boot.?image"}
- area: Nodes
  kind: PerformanceProfile.performance.openshift.io
  made: any
  fields:
    spec.cpu: {causes: "(?:reserved|isolated) (?:and isolated )?cpus|cpuset", touches: "insufficient cpu"}
    spec.hugepages: {causes: "huge.?pages", touches: "insufficient memory|out of memory|memory.?pressure"}
    spec.numa: {causes: "topologyaffinityerror|topology locality"}
    spec.realTimeKernel: {touches: "kernel-rt|realtime"}
- {area: Nodes, kind: Tuned.tuned.openshift.io, made: any, stock: default|rendered, fields: {spec.profile: {stock: "*", touches: "tuned|sysctl"}}}

- area: Machines
  kind: ClusterAutoscaler.autoscaling.openshift.io
  made: any
  fields:
    spec.resourceLimits.cores: {causes: "max cluster cpu"}
    spec.resourceLimits.memory: {causes: "max cluster (?:cpu, )?memory"}
    spec.resourceLimits.gpus: {causes: "max cluster \\S*gpu"}
    spec.resourceLimits.maxNodesTotal: {causes: "max total nodes"}
    spec.podPriorityThreshold: {stock: "-10", touches: "insufficient (?:cpu|memory)"}
    spec.maxNodeProvisionTime: {causes: "scaleuptimedout|failed to register within"}
    spec.scaleDown: {touches: "scale.?down"}
- area: Machines
  kind: MachineAutoscaler.autoscaling.openshift.io
  made: any
  fields:
    spec.minReplicas: {causes: "node group min size|size (?:decrease|increase) too"}
    spec.maxReplicas: {causes: "max node group size"}
    spec.scaleTargetRef: {causes: "failedgettarget|error getting target"}
- area: Machines
  kind: MachineHealthCheck.machine.openshift.io
  made: later
  fields:
    spec.maxUnhealthy: {stock: "100%", causes: "remediation (?:is )?(?:restricted|not allowed)"}
- area: Machines
  kind: MachineSet.machine.openshift.io
  made: later
- area: Machines
  kind: CloudCredential.operator.openshift.io
  fields:
    spec.credentialsMode: {causes: "credentials.?mode|operator mode", touches: "credentialsrequest|credentials requests"}
- area: Machines
  kind: Infrastructure.config.openshift.io
  fields:
    spec: {stock: "*", touches: "cloud.?(?:provider.)?config|vcenter|failure.?domain"}
- area: Machines
  kind: ConfigMap/openshift-config/cloud-provider-config
  fields:
    data: {stock: "*", touches: "cloud.?(?:provider|config)|vcenter|datastore|load.?balancer"}
- area: Machines
  kind: Provisioning.metal3.io
  fields:
    spec: {stock: "*", touches: "provisioning|ironic|dhcp"}

- area: Storage
  kind: StorageClass.storage.k8s.io
  made: later
  fields:
    volumeBindingMode: {stock: WaitForFirstConsumer, causes: "volume node affinity conflict|persistentvolume's node affinity"}
    allowedTopologies: {causes: "no (?:available|matching) topolog|accessibility requirements|available persistent volumes to bind|volume node affinity conflict"}
    mountOptions: {causes: "bad option|incorrect mount option|invalid mount option"}
- area: Storage
  kind: ClusterCSIDriver.operator.openshift.io
  fields:
    spec.driverConfig: {touches: "kms|encrypt|topology|snapshot"}
    spec.storageClassState: {stock: Managed, touches: "storage.?class"}

- area: Monitoring
  kind: ConfigMap/openshift-monitoring/cluster-monitoring-config
  made: any
  fields:
    data.config.yaml: {causes: "body.?size.?limit|enforced\\w+limit", touches: "prometheus|alertmanager|thanos"}
- area: Monitoring
  kind: ConfigMap/openshift-user-workload-monitoring/user-workload-monitoring-config
  fields:
    data: {touches: "sample limit|label.?limit|target.?limit|user.?workload"}
- area: Monitoring
  kind: Namespace
  fields:
    metadata.labels.openshift.io/cluster-monitoring:
      unsupported: the platform's Prometheus is for the platform's own namespaces
      causes: 'openshift-monitoring:prometheus-k8s\W+ cannot (?:list|watch)'
- {area: Monitoring, kind: AlertRelabelConfig.monitoring.openshift.io, made: any, fields: {spec.configs: {touches: "relabel"}}}

- area: Admission
  kind: ValidatingWebhookConfiguration.admissionregistration.k8s.io
  made: later
- {area: Admission, kind: MutatingWebhookConfiguration.admissionregistration.k8s.io, made: later}
- {area: Admission, kind: ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io, made: later}
- {area: Security, kind: SecurityContextConstraints.security.openshift.io, made: later}
- area: Security
  kind: SecurityContextConstraints.security.openshift.io//restricted
  fields: {users: {}, priority: {}, allowPrivilegedContainer: {}, allowHostNetwork: {}, allowHostDirVolumePlugin: {}, runAsUser.type: {stock: MustRunAsRange}}

- area: Operators
  kind: OperatorHub.config.openshift.io
  fields:
    spec.disableAllDefaultSources: {}
    spec.sources: {}
- {area: Operators, kind: CatalogSource.operators.coreos.com, made: any, stock: "(?:redhat|certified|community)-(?:operators|marketplace)"}
- {area: Operators, kind: Subscription.operators.coreos.com, made: any}
- area: Operators
  kind: OperatorGroup.operators.coreos.com
  fields:
    metadata.annotations.operatorframework.io/bundle-unpack-timeout: {causes: "unpacking failed.*deadline"}
- area: Operators
  kind: OLMConfig.operators.coreos.com
  fields:
    spec.features: {touches: "copied.?csv|packageserver"}
