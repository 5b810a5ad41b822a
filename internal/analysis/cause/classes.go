package cause

import "inquest/internal/analysis/graph"

// What many classes share.
const (
	program        = "command|args|env|envFrom|data|image|workingDir|volumeMounts|volumes"
	logins         = "~password|~pass|~passwd|~pgpassword|~requirepass|~user|~pguser|~username|~token|~auth|~secret|~credentials|~key"
	listeners      = "~port|~listen|~bind|~addr|~address|~host"
	users          = "runAsUser|runAsGroup|fsGroup|runAsNonRoot|securityContextConfig"
	nothingListens = "nothing listens"
	imageSettings  = "Image.config.openshift.io"
)

// classes is the table of governing fields. It is data: no root is found by it, and the order means nothing.
var classes = []class{
	// A program.
	{name: "the program fails", problems: []graph.Problem{graph.PodCrashing, graph.PodNotReady, graph.PodKilled, graph.HasFailed, graph.NoProblem},
		fields: "own " + program + " .4; callee " + program + " .35"},
	{
		name:   "a bad argument",
		signs:  `flag provided but|unknown (?:flag|option|shorthand|command)|(?:unrecognized|invalid|illegal) (?:option|argument)|flag needs|requires an argument|arguments are required|expected one argument|invalid choice|usage:|for flag`,
		fields: "own args|command .85",
	},
	{
		name: "a setting that cannot be read",
		signs: `invalid (?:literal|value|syntax|number|duration|parameter|port)|strconv|numberformat|pars(?:e|ing)|unmarshal|syntax ?error|` +
			`unknown (?:directive|field|key)|bad directive|unexpected (?:"|end|token)|config(?:uration)? (?:file )?error|invalid config|unrecognized config|yaml:|decodeerror`,
		fields: "own data|env|args .6",
	},
	{
		name:   "a setting that is absent",
		signs:  `keyerror|not set|is required|must be (?:set|specified)|missing (?:required|env)|unbound variable|is empty|undefined`,
		fields: "own data|env|envFrom .6",
	},
	{
		name:   "the command cannot be run",
		signs:  `executable file not found|exec: |exec /|can't open file|command not found|: not found$|no module named|cannot find module|main class`,
		fields: "own command .9; own args|workingDir|image .6; own volumeMounts .55",
	},
	{name: "there is no command", signs: `no command specified`, fields: "own +container.command 1"},
	{
		name:   "a file is absent",
		signs:  `no such file|filenotfound|enoent|is a directory|not a directory|nosuchfile`,
		fields: "own volumeMounts|volumes|workingDir .55; own initContainers .45",
	},
	{name: "another architecture", signs: `exec format error|no image found in|no matching manifest|does not support x86-64-v|illegal instruction`,
		fields: "own image 1", Hint: Hint{"The image is built for another CPU than the node's.", "Use an image built for the node's CPU."}},
	{
		name:   "its data is of another version",
		signs:  `incompatible with (?:server|this version)|initialized by .* version|unsupported .*format version`,
		fields: "own image 1",
	},
	{
		name:   "a read-only file system",
		signs:  `read-only file system|erofs`,
		fields: "own readOnlyRootFilesystem 1; own volumeMounts.readOnly|persistentVolumeClaim.readOnly .9; own volumeMounts .6",
	},
	{name: "a refused file or port", signs: `permission denied|operation not permitted|eacces|permissionerror|wrong ownership|invalid permissions`,
		fields: "own " + users + "|capabilities|defaultMode .75; own +container.image .66"},
	{
		name:   "a root image",
		signs:  `runasnonroot and image|breaks non-root policy`,
		fields: "own runAsNonRoot 1; own runAsUser .9",
		Hint: Hint{
			"The pod must not run as root, and the image or the pod names root or no numeric user.",
			"Set a numeric USER in the image, or runAsUser in the pod.",
		},
	},
	{
		name:   "a volume that is not empty",
		signs:  `has files in it|not empty|lost\+found`,
		fields: "own volumeMounts .9",
		Hint: Hint{
			"The program wants an empty folder, and the root of a new ext4 volume holds lost+found.",
			"If the volume holds no data yet, mount a folder of it with subPath.",
		},
	},
	{name: "a port in use", signs: `address already in use|eaddrinuse|cannot assign requested address`, fields: "own " + listeners + " .7; own hostNetwork .9"},
	{
		name:   "a Service's variable",
		signs:  `['" =]tcp(?:://\d|['"])`,
		fields: "own +pod.enableServiceLinks .9",
		Hint: Hint{
			"The kubelet puts NAME_PORT=tcp://… in each pod for each Service of its namespace.",
			"Set enableServiceLinks to false, or set that variable yourself.",
		},
	},
	{
		name:   "a stray character",
		signs:  `invalid header field value|invalid control character in url`,
		fields: "Secret data 1; own " + logins + " .7",
		Hint: Hint{
			"The value holds a character that it may not, mostly the newline that echo adds.",
			"Make the Secret again with printf, or with --from-literal.",
		},
	},
	{name: "a Job's limits", signs: `deadlineexceeded|longer than specified deadline`, fields: "workload activeDeadlineSeconds 1; own activeDeadlineSeconds 1"},

	// Resources.
	{
		name:   "out of memory",
		signs:  `oomkilled|oom-kill|out of memory(?:[^ ]|$)|memory limit too low|cannot allocate memory|minimum memory limit|memoryerror(?:$|: (?:java|gc|meta|direct))`,
		fields: "own +container.resources.limits.memory 1; own ~xmx|~heap|~memory|~cache|~buffer|~buffers|~mb|~opts|~options|~workers .6",
	},
	{
		name:   "the runtime cannot start it",
		signs:  `runc create failed|container init|oci runtime|cgroup|kubernetes.io~projected.*no space`,
		fields: "own limits.memory|limits.cpu .7",
	},
	{name: "too slow", signs: `probe failed.*(?:timeout|deadline)`, fields: "own limits.cpu .7"},
	{
		name:   "shared memory",
		signs:  `resize shared memory|/dev/shm`,
		fields: "own +pod.volumes 1",
		Hint: Hint{
			"A container has only 64 MiB of shared memory, in /dev/shm, unless its pod mounts more.",
			"Mount an emptyDir of medium Memory at /dev/shm.",
		},
	},
	{
		name:   "a full volume",
		signs:  `no space left on device|disk quota exceeded|% free`,
		fields: "PersistentVolumeClaim requests.storage .85; own sizeLimit .8",
	},
	{name: "an eviction", signs: `emptydir volume .* exceeds|ephemeral local storage`, fields: "own sizeLimit|limits.ephemeral-storage 1"},
	{name: "the node runs low", signs: `low on resource: \[?ephemeral`, fields: "own +container.resources.limits.ephemeral-storage .9"},
	{
		name:   "too many processes",
		signs:  `resource temporarily unavailable|create native thread|pthread_create|create new os thread`,
		fields: "own ~threads|~pool|~workers .8",
		Hint: Hint{
			"That is how a pod's limit on processes and threads shows, even with memory to spare.",
			"Use fewer threads, or raise podPidsLimit with a KubeletConfig.",
		},
	},
	{
		name:   "too many open files",
		signs:  `too many open files|inotify`,
		fields: "node * .8",
		Hint: Hint{
			"A limit on open files, or on inotify instances or watches, is reached.",
			"Check fs.inotify.max_user_instances and max_user_watches, and the process's nofile limit.",
		},
	},
	{name: "too many clients", signs: `too many (?:clients|connections)|connection slots|max number of clients|worker_connections`,
		fields: "own ~pool|~connections|~maxclients .9; callee ~connections|~maxclients .9; workload spec.replicas .7"},

	// Calls.
	{
		name:   nothingListens,
		signs:  `connection refused|econnrefused|connection reset|could not connect|connectexception`,
		fields: "own " + listeners + "|~url .5; callee " + listeners + " .7",
	},
	{name: "a port of the node itself", signs: `(?:localhost|127\.0\.0\.1|\[::1\]):(?:6443|2379|10250)\b.*refused`, fields: "own +pod.hostNetwork 1"},
	{name: "no answer", signs: `timed out|timeout|deadline exceeded`, fields: "own ~timeout .55"},
	{
		name: "a refused login",
		signs: `authentication (?:failed|required|error)|wrongpass|invalid (?:username-)?password|access denied for|role .* does not exist|` +
			`unauthorized|\b401\b|bad (?:token|credentials)|invalid (?:token|api key|credentials)|without any password`,
		fields: "Secret data .95; own " + logins + " .8; callee " + logins + "|~hba .65",
	},
	{
		name:   "a login without a password",
		signs:  `no password supplied|noauth|password is not set`,
		fields: "workload ~password|~pgpassword|~pass .9; workload env .65",
	},
	{
		name:   "an unknown database",
		signs:  `database .* does not exist|unknown database|relation .* does not exist|db index`,
		fields: "own ~database|~db|~pgdatabase|~dbname|~table .7",
	},
	{name: "an unknown path", signs: `\b40[345]\b`, fields: "own ~url|~path|~location|~root .65; callee ~location|~root|~path|~prefix|~index .6"},
	{
		name:   "another protocol",
		signs:  `http response to https|wrong version number|does not look like a tls|does not support ssl|unrecognized ssl message|unsupported protocol scheme|unknown url type|following schemes|(?:invalid|unknown|unsupported) (?:url )?scheme`,
		fields: "own ~url|~ssl|~sslmode|~tls|~scheme .8",
	},
	{
		name:   "a name that is not found",
		signs:  `no such host|name or service not known|unknownhost|host not found|bad address|could not translate host`,
		fields: "own dnsConfig|hostAliases .6",
	},
	{
		name:   "a resolver that does not answer",
		signs:  `server misbehaving|:53: (?:read|dial|i/o)|->\S+:53:|plugin/errors`,
		fields: "DNS.operator.openshift.io upstreams .85; own dnsConfig .8",
	},
	{
		name:   "a proxy that does not answer",
		signs:  `proxyconnect|proxy authentication required|proxyerror`,
		fields: "own ~proxy .9; Proxy.config.openshift.io spec.httpsProxy|spec.httpProxy .9",
	},
	{
		name:   "an unknown CA",
		signs:  `unknown authority|certificate verify failed|pkix path`,
		fields: "own ~ca|~cacert .7; own trustedCA .9; Proxy.config.openshift.io +spec.trustedCA .64",
	},
	{
		name:   "a certificate for another name",
		signs:  `certificate is valid for|doesn't contain any ip sans|legacy common name`,
		fields: "own defaultCertificate|namedCertificates|componentRoutes .8; own +pod.dnsConfig .64",
		Hint: Hint{
			"No subject alternative name of the certificate matches that host.",
			"Issue a certificate for that name, or call the server by a name that it has.",
		},
	},
	{
		name:   "a certificate that cannot be loaded",
		signs:  `private key does not match|unable to load (?:ssl )?certificate|pem data in certificate|bad end line|ee key too small`,
		fields: "own tls.crt|tls.certificate 1; own tls.key .9",
	},
	{name: "a Secret of another type", signs: `\bopaque\b.* type|type.*\bopaque\b`, fields: "Secret type 1"},
	{name: "a key that cannot be loaded", signs: `in key input|parse private key|unable to load (?:ssl )?private key`, fields: "own tls.key 1"},
	{
		name:   "a client certificate is demanded",
		signs:  `certificate required|tls: (?:bad certificate|unknown certificate auth)`,
		fields: "own clientTLS|clientCA 1",
	},
	{
		name:   "no common TLS version",
		signs:  `protocol version|tls: handshake failure|no cipher suite|cipher.?suites|tls ?1\.3|tls13|versiontls`,
		fields: "own tlsSecurityProfile 1",
		Hint:   Hint{"The two ends may share no TLS version or cipher.", "Compare the tlsSecurityProfile with what the other end supports."},
	},
	{
		name:   "refused tokens",
		signs:  `invalid bearer token|issuer|^unauthorized|": unauthorized|: unauthorized$|must be logged in`,
		fields: "Authentication.config.openshift.io serviceAccountIssuer|type .65",
	},
	{
		name:   "a failed login",
		signs:  `identity ?provider|\bidp\b|error authenticating|authenticationerror|ldap result|oauthconfigobserv`,
		fields: "OAuth.config.openshift.io identityProviders .7",
	},

	{name: "a provider's metadata", signs: `decode metadata|well-known|openid.configuration|oidc.*issuer`, fields: "OAuth.config.openshift.io openID.issuer 1"},
	{
		name:   "a provider's identities",
		signs:  `cannot be claimed|already mapped|lookup.*identity|useridentitymapping`,
		fields: "OAuth.config.openshift.io mappingMethod 1",
	},
	{
		name:   "a provider's CA",
		signs:  `(?:ldap|idp|authenticat).*x509`,
		fields: "OAuth.config.openshift.io identityProviders.ldap.ca|identityProviders.openID.ca 1",
	},
	{
		name:   "a provider's credentials",
		signs:  `result code 49|invalid.client|unauthorized_client`,
		fields: "OAuth.config.openshift.io bindPassword|clientSecret 1; OAuth.config.openshift.io bindDN|clientID .85",
	},
	{name: "a provider's directory", signs: `result code (?:32|34|201)|ldap.*(?:dial|filter)`, fields: "OAuth.config.openshift.io ldap.url|ldap.insecure 1"},

	// Images.
	{
		name:   "the image is not there",
		signs:  `manifest unknown|name unknown|invalidimagename|invalid reference|short.name|(?:pull|resolve).*not found`,
		fields: "own +container.image 1",
	},
	{name: "the image cannot be pulled", problems: []graph.Problem{graph.PodNoImage}, fields: "own +container.image .7; own imagePullPolicy .55"},
	{name: "the image may not be pulled", signs: `errimageneverpull|pull policy of never`, fields: "own imagePullPolicy 1"},
	{
		name:   "the registry refuses the pull",
		signs:  `(?:pull|manifest|pinging).*(?:unauthorized|authentication required|access denied|invalid username|auth token)`,
		fields: "own imagePullSecrets .72; Secret/openshift-config/pull-secret +data..dockerconfigjson .8",
	},
	{name: "the image policy", signs: `rejected by policy|is blocked`, fields: imageSettings + " allowedRegistries|blockedRegistries 1"},
	{name: "a signature", signs: `signature (?:was required|for identity|verification)|signaturevalidation`, fields: "ClusterImagePolicy spec.policy .9"},
	{name: "the registry's CA", signs: `(?:pull|pinging).*x509`, fields: imageSettings + " +spec.additionalTrustedCA 1"},
	{name: "a registry without TLS", signs: `(?:pull|pinging).*http response to https`, fields: imageSettings + " +spec.registrySources.insecureRegistries 1"},
	{name: "the kubelet's rate of pulls", signs: `pull qps exceeded`, fields: "KubeletConfig registryPullQPS 1; node * .8",
		Hint: Hint{"That is the kubelet's own limit, registryPullQPS, and not the registry's.", "Start fewer pods at once, or raise it with a KubeletConfig."}},
	{
		name:   "mirrors",
		signs:  `mirrorsourcepolicy|(?:conflicting|invalid).* mirror`,
		fields: "ImageDigestMirrorSet imageDigestMirrors .8; ImageTagMirrorSet imageTagMirrors .8; ImageContentSourcePolicy repositoryDigestMirrors .8",
	},
	{name: "the integrated registry", signs: `invalidoutputreference|integrated container image registry|lookup image-registry\.openshift`,
		fields: "Config.imageregistry.operator.openshift.io spec.managementState 1"},

	// Nodes and machines.
	{
		name:   "corrupt container storage",
		signs:  `layer not known`,
		fields: "node * 1",
		Hint: Hint{
			"The node's container storage is corrupt, as after an unclean shutdown.",
			"Drain the node, stop kubelet and crio, and wipe the storage with crio wipe -f.",
		},
	},
	{
		name:   "a slow runtime",
		signs:  `pleg is not healthy`,
		fields: "node * .8",
		Hint: Hint{
			"The container runtime answers the kubelet too slowly: it hangs, or the node is overloaded.",
			"Read the runtime's log, and count the node's containers.",
		},
	},
	{
		name:   "a full connection table",
		signs:  `nf_conntrack: table full`,
		fields: "node * .8",
		Hint: Hint{
			"The node's table of tracked connections is full, so it drops packets.",
			"Find what opens so many connections, or raise net.netfilter.nf_conntrack_max.",
		},
	},
	{
		name:   "a layered package",
		signs:  `could not depsolve|hardlinking`,
		fields: "node * .9",
		Hint: Hint{
			"A package that is layered on the node conflicts with the new OS image.",
			"List the layered packages with rpm-ostree status, and remove the one that the error names.",
		},
	},
	{name: "a config that is not valid", signs: `ignition|reconcile config`, fields: "MachineConfig storage.files|systemd.units|ignition.version|passwd .45"},
	{name: "no pool is selected", signs: `could not find any machineconfigpool`, fields: "own machineConfigPoolSelector 1"},
	{name: "the pool has no configs", signs: `no machineconfigs found|machineconfigselector`, fields: "MachineConfigPool machineConfigSelector 1"},
	{name: "machines are replaced", problems: []graph.Problem{graph.KeepsReplacing}, fields: "own +spec.nodeStartupTimeout .9; own unhealthyConditions .8"},
	{
		name:   "the cloud has no capacity",
		signs:  `insufficientinstancecapacity|resource_pool_exhausted|skunotavailable`,
		fields: "own instanceType|machineType|vmSize .9",
		Hint:   Hint{"The cloud has no capacity for that instance type in that zone.", "Choose another instance type or zone."},
	},
	{name: "a quota of the cloud", signs: `quota_exceeded|quotaexceeded|limitexceeded|quota '\w+' exceeded`, fields: "own providerSpec .8",
		Hint: Hint{"A quota of the cloud account is used up.", "Ask the cloud provider for more, or free some."}},
	{name: "a permission of the cloud", signs: `unauthorizedoperation|authorizationfailed|accessdenied|permission_denied`,
		Hint: Hint{"The cloud knows the credentials, but their role lacks that permission.", "Grant the permission that the error names."}},
	{name: "a management controller", signs: `redfish|ipmi|power state`, fields: "BareMetalHost +spec.bmc .8"},
	{name: "the MTU", signs: `\bmtu\b`, fields: "Network.operator.openshift.io mtu 1"},
	{
		name:   "no addresses",
		signs:  `no ip addresses available|could not allocate ip|range is full`,
		fields: "IPPool allocations .9; own clusterNetwork .7",
		Hint: Hint{
			"The range of addresses is too small, or holds reservations of pods that are gone.",
			"Compare the reservations with the pods that run, and widen the range if they agree.",
		},
	},
	{
		name:  "no subnet",
		signs: `suitable subnets`,
		Hint:  Hint{"The cloud finds no subnet for the load balancer.", "Tag a subnet of each zone for the cluster and for load balancers."},
	},

	// Storage.
	{
		name:   "slow relabelling",
		signs:  `stage container volume configuration|setting volume ownership`,
		fields: "PersistentVolumeClaim * .9",
		Hint: Hint{
			"Relabelling a volume with very many files, or changing its owner, outlasts the timeout.",
			"Set fsGroupChangePolicy to OnRootMismatch, and have CRI-O skip the relabelling.",
		},
	},
	{
		name:  "too many disks",
		signs: `exceed max volume count`,
		Hint:  Hint{"Each node has as many disks as its instance type can attach.", "Add nodes, or use larger ones."},
	},
	{name: "an NFS export", signs: `access denied by server|stale file handle`, fields: "PersistentVolume nfs .9",
		Hint: Hint{"The NFS server does not export that path to the node, or has made it anew.", "Check the export and its list of clients."}},
	{name: "a path that is not exported", signs: `reason given by server: no such file`, fields: "PersistentVolume nfs.path 1; own nfs.path 1"},
	{name: "a file server that is not reached", signs: `mount\.nfs4?: (?:failed to resolve|connection (?:timed out|refused)|no route|network is unr)`,
		fields: "PersistentVolume nfs.server|volumeAttributes.server 1; own nfs.server 1"},
	{name: "the options of a mount", signs: `mount\S*:? .*(?:protocol not supported|protocol is not supported|mount option|statd)`,
		fields: "PersistentVolume +spec.mountOptions 1; StorageClass mountOptions .9"},
	{
		name:   "a kind of access that the storage lacks",
		signs:  `multi.?(?:node.)?writer|(?:unsupported|invalid) access.?mode|(?:access.?mode|volume ?capabilit).* not supported`,
		fields: "PersistentVolumeClaim accessModes 1; PersistentVolumeClaim storageClassName|volumeMode .7",
		Hint: Hint{
			"That storage does not offer the access that the claim asks for.",
			"Make the claim anew, with ReadWriteOnce or with a class of file storage.",
		},
	},
	{name: "a corrupt file system", signs: `unexpected inconsistency|structure needs cleaning|bad superblock`, fields: "PersistentVolume * .9",
		Hint: Hint{"The volume's file system is corrupt.", "Take a snapshot, and repair it from a node."}},
	{name: "no attachment", signs: `waiting for external-attacher`, fields: "CSIDriver attachRequired .8"},
	{name: "a host path", signs: `hostpath type check failed`, fields: "own hostPath 1"},

	// The platform's settings, where its errors have other words than its fields.
	{
		name:   "a component's own route",
		signs:  `custom.?route|-custom"|routercerts`,
		fields: "Ingress.config.openshift.io componentRoutes|domain|appsDomain .8; Console.operator.openshift.io spec.route .7",
	},
	{
		name:   "the routers are not reached",
		signs:  `canary|routehealth|routeendpointaccessible`,
		fields: "IngressController routeSelector|namespaceSelector|endpointPublishingStrategy|nodePlacement|spec.replicas|httpHeaders|tuningOptions|routeAdmission .4; Route metadata.annotations|spec.tls .5",
	},
	{name: "a gateway has no server", signs: `https?://\S+ .*\b503\b`, fields: "own tls.termination|tls.destinationCACertificate .65"},
	{name: "a gateway waits in vain", signs: `\b504\b|gateway time-?out`, fields: "own ~timeout .85"},
	{name: "a connection is cut", signs: `https?://\S+ .*\beof\b|https?://\S+ .*reset by peer`, fields: "own hostNetwork.protocol|nodePort.protocol .75"},
	{
		name:   "the routers' load balancer",
		signs:  `load.?balancer`,
		fields: "IngressController endpointPublishingStrategy .7; Service metadata.annotations|loadBalancerIP|loadBalancerSourceRanges .6",
	},
	{
		name:   "the wildcard record",
		signs:  `dnsready|failedzones|provision in some zones`,
		fields: "DNS.config.openshift.io publicZone|privateZone|baseDomain .8; IngressController spec.domain .6",
	},
	{
		name:   "the routers' configuration",
		signs:  `haproxy|reloading router`,
		fields: "IngressController tuningOptions|httpHeaders|logging|httpErrorCodePages|httpCompression|tlsSecurityProfile|clientTLS .5",
	},
	{
		name:   "the cluster's DNS",
		signs:  `corefile|plugin/|lookup \S+ on \S+:53`,
		fields: "DNS.operator.openshift.io spec.servers|upstreamResolvers|spec.cache .6",
	},
	{
		name:   "the API server's certificates",
		signs:  `namedcert|user-serving-cert-\d+.*(?:not found|invalid|missing)| sni\b|:6443\S* .*x509`,
		fields: "APIServer.config.openshift.io servingCerts .7",
	},
	{
		name:   "the cluster's proxy",
		signs:  `proxy`,
		fields: "Proxy.config.openshift.io spec.httpProxy|spec.httpsProxy|spec.noProxy|readinessEndpoints|trustedCA .45",
	},
	{name: "the registry's storage", signs: `\bs3\b|\bgcs\b|bucket|storage configuration|storage backend|swift|azure.*container`,
		fields: "Config.imageregistry.operator.openshift.io spec.storage .75"},
	{
		name:   "the cluster's networks",
		signs:  `cidr|subnet|overlap|invalid configuration|unsafe configuration|invalidoperatorconfig`,
		fields: "Network.config.openshift.io spec.clusterNetwork|spec.serviceNetwork|spec.externalIP .45; Network.operator.openshift.io defaultNetwork|additionalNetworks .45",
	},
	{name: "the kubelet's settings", signs: `kubelet`, fields: "KubeletConfig spec.kubeletConfig .45"},
	{name: "the runtime's settings", signs: `cri-?o\b|container runtime`, fields: "ContainerRuntimeConfig containerRuntimeConfig .45"},
	{
		name:   "the registries' settings",
		signs:  `registries\.conf|(?:allowed|blocked)registries|policy\.json|registries config`,
		fields: imageSettings + " registrySources .8",
	},
	{
		name:   "the update service",
		signs:  `not found in the .* channel|versionnotfound|remotefailed|retrieve available updates|nochannel`,
		fields: "ClusterVersion spec.channel|spec.upstream .85",
	},
	{name: "an acknowledgement", signs: `adminackrequired|require admin consideration`, fields: "ConfigMap/openshift-config/admin-acks +data 1"},
	{name: "the feature set", signs: `feature.?(?:gate|set)|techpreview`, fields: "FeatureGate.config.openshift.io spec.featureSet|customNoUpgrade .8"},

	// Monitoring.
	{
		name:   "Alertmanager's settings",
		signs:  `alertmanager config|undefined receiver`,
		fields: "Secret/openshift-monitoring/alertmanager-main +data.alertmanager.yaml 1",
	},
	{
		name:   "the monitoring stack's settings",
		signs:  `cluster.monitoring.config`,
		fields: "ConfigMap/openshift-monitoring/cluster-monitoring-config +data.config.yaml 1",
	},
	{name: "the settings of users' monitoring", signs: `user.workload.(?:monitoring.)?config`,
		fields: "ConfigMap/openshift-user-workload-monitoring/user-workload-monitoring-config +data.config.yaml 1"},

	// The API.
	{name: "pods on the wrong nodes", signs: `not supposed to run|are not scheduled`, fields: "own nodePlacement 1"},
	{name: "no place", signs: `topology spread`, fields: "own topologySpreadConstraints 1"},
	{name: "a class that is not there", signs: `no priorityclass with name|runtimeclass .* not found`, fields: "own priorityClassName|runtimeClassName 1"},
	{
		name:   "no SCC",
		signs:  `security context constraint`,
		fields: "own securityContext|hostNetwork|hostPath|hostPort .7; own +pod.serviceAccountName .64",
		Hint: Hint{
			"No SCC that its service account may use allows the pod.",
			"Take that out of the pod. Granting a wider SCC weakens the cluster's security.",
		},
	},
	{name: "the namespace's limits", signs: `usage per (?:container|pod)|limit to request ratio|failed quota: .* must specify`, fields: "LimitRange limits .7"},
	{name: "a gate", signs: `readiness gate|schedulinggated`, fields: "own readinessGates|schedulingGates 1"},
	{name: "a refused account", signs: `forbidden: user`, fields: "ClusterRole rules .5; Role rules .6; RoleBinding subjects .6",
		Hint: Hint{"RBAC gives that account no such permission.", "Bind it to a role that has it."}},
	{name: "an API that is not served", signs: `no matches for kind|could not find the requested resource`,
		Hint: Hint{"That API is not served: its CRD is missing, or its version was removed.", "See what is served: oc api-resources"}},
	{name: "an immutable field", signs: `field is immutable|updates to statefulset spec for fields other than`,
		Hint: Hint{"That field cannot be changed on an object that exists.", "Take the change back, or delete the object so that it is made anew."}},
	{name: "no request to scale by", signs: `missing request for`, fields: "own spec.metrics .9",
		Hint: Hint{"An autoscaler needs a resource request on every container, injected ones too.", "Set that request, or scale by one container's."}},
	{
		name:  "etcd's quota",
		signs: `database space exceeded`,
		Hint:  Hint{"etcd has reached its quota, and takes no writes.", "Defragment each member, then disarm the alarm."},
	},
}
