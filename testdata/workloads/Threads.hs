-- Programs whose threads are in trouble, and healthy ones that look like them. A name begins with the finding that
-- is planted, or with "fine". Needs the stm and unix packages. Usage: Threads NAME +RTS -l
import Control.Concurrent
import Control.Concurrent.STM
import Control.Exception
import Control.Monad
import Data.Bits (shiftR, xor)
import Data.IORef
import Foreign (Ptr, newStablePtr)
import Foreign.C
import GHC.Conc (labelThread)
import System.Environment
import System.IO
import System.Posix.IO (createPipe, fdToHandle)
import System.Timeout

foreign import ccall safe "usleep" safeCall :: CUInt -> IO CInt
foreign import ccall unsafe "usleep" unsafeCall :: CUInt -> IO CInt
foreign import ccall unsafe "endEventLogging" endLog :: IO ()
foreign import ccall unsafe "startEventLogging" startLog :: Ptr () -> IO Bool
foreign import ccall "&FileEventLogWriter" fileWriter :: Ptr ()

-- It does not allocate, so the runtime cannot interrupt it.
spin :: Int -> Int -> Int
spin 0 h = h
spin n h = h `seq` spin (n - 1) ((h `xor` shiftR h 7) * 31 + n)
{-# NOINLINE spin #-}

-- Ten units take about a millisecond.
work :: Int -> IO ()
work units = forM_ [1 .. units * 20] $ \i -> evaluate (length (show (spin 2500 i)))
{-# NOINLINE work #-}

sleep :: Int -> IO ()
sleep ms = threadDelay (ms * 1000)

named :: String -> IO () -> IO ()
named name action = myThreadId >>= (`labelThread` name) >> action

spawn :: String -> IO () -> IO ()
spawn name = void . forkIO . named name

together :: [IO ()] -> IO ()
together actions = mapM start actions >>= mapM_ takeMVar
  where start action = newEmptyMVar >>= \done -> forkIO (action `finally` putMVar done ()) >> pure done

team :: Int -> (Int -> IO ()) -> IO ()
team n action = together [named ("worker-" ++ show i) (action i) | i <- [1 .. n]]

type Lock = IO () -> IO ()

mvarLock, stmLock :: IO Lock
mvarLock = (\key -> withMVar key . const) <$> newMVar ()
stmLock = (\key -> bracket_ (atomically (takeTMVar key)) (atomically (putTMVar key ()))) <$> newTMVarIO ()

semaphore :: Int -> IO Lock
semaphore n = (\s -> bracket_ (waitQSem s) (signalQSem s)) <$> newQSem n

-- A holder does something slow inside a lock, twice, while a load runs.
held :: IO () -> (Lock -> IO ()) -> Lock -> IO ()
held slow load locked = together [named "holder" (replicateM_ 2 (sleep 120 >> locked slow)), load locked]

handlers, arrivals, queued :: Lock -> IO ()
handlers locked = team 4 $ \_ -> replicateM_ 50 (locked (work 1) >> work 2 >> sleep 5)
arrivals locked = replicateM_ 100 (forkIO (locked (work 1) >> work 2) >> sleep 6)
queued locked = pool 4 (\job -> locked (work 1) >> job) $ \send -> replicateM_ 100 (send (work 2) >> sleep 6)

type Feed = (IO () -> IO ()) -> IO ()

pool, stmPool :: Int -> (IO () -> IO ()) -> Feed -> IO ()
pool n run feed = newChan >>= \c -> serve n (readChan c >>= run) >> feed (writeChan c)
stmPool n run feed = newTQueueIO >>= \q -> serve n (atomically (readTQueue q) >>= run) >> feed (atomically . writeTQueue q)

serve :: Int -> IO () -> IO ()
serve n job = forM_ [1 .. n] $ \i -> spawn ("worker-" ++ show i) (forever job)

-- A request to a peer at the other end of a pipe, which answers after some time.
peer :: Int -> IO (IO ())
peer ms = do
  [(ask, asked), (answer, answered)] <- replicateM 2 $ do
    (from, to) <- createPipe
    out <- fdToHandle to
    hSetBuffering out NoBuffering
    (,) out <$> fdToHandle from
  spawn "peer" $ forever (hGetChar asked >> sleep ms >> hPutChar answer '!')
  pure (hPutChar ask '?' >> void (hGetChar answered))

pipeline :: [IO ()] -> Int -> IO ()
pipeline stages pause = do
  boxes <- replicateM (length stages + 1) newEmptyMVar
  forM_ (zip3 stages boxes (tail boxes)) $ \(stage, from, to) -> spawn "stage" (forever (takeMVar from >> stage >> putMVar to ()))
  spawn "sink" (forever (takeMVar (last boxes)))
  replicateM_ 12 (putMVar (head boxes) () >> sleep pause)

hog :: IO () -> IO () -> IO ()
hog slow victim = together [victim, named "hog" (sleep 50 >> slow)]

leak :: (IO () -> IO ()) -> IO ()
leak start = do
  gate <- newEmptyMVar
  replicateM_ 150 (replicateM_ 3 (start (readMVar gate)) >> forkIO (work 1) >> sleep 3)
  void (newStablePtr gate)

turns :: Int -> Int -> IO ()
turns n rounds = newTVarIO 0 >>= \turn -> team n $ \i -> forM_ [0 .. rounds - 1] $ \r -> do
  atomically (readTVar turn >>= check . (== r * n + i * 37 `mod` n))
  yield
  atomically (modifyTVar' turn (+ 1))

main :: IO ()
main = getArgs >>= \[name] -> case name of
  "stall-sleep" -> mvarLock >>= held (sleep 150) handlers
  "stall-stm" -> stmLock >>= held (sleep 150) handlers
  "stall-semaphore" -> semaphore 1 >>= held (sleep 150) handlers
  "stall-call" -> mvarLock >>= held (void (safeCall 150000)) handlers
  "stall-pipe" -> peer 150 >>= \ask -> mvarLock >>= held ask handlers
  "stall-chatty" -> peer 15 >>= \ask -> mvarLock >>= held (replicateM_ 10 ask) handlers
  "stall-child" -> mvarLock >>= held (together [sleep 150]) handlers
  "stall-actor" -> pool 1 id $ \send -> mvarLock >>=
    held (newEmptyMVar >>= \reply -> send (sleep 150 >> putMVar reply ()) >> takeMVar reply) handlers
  "stall-logged" -> pool 1 id $ \send -> mvarLock >>= held (send (work 2) >> sleep 150) handlers
  "stall-bursts" -> mvarLock >>= \locked -> pool 4 (\job -> locked (work 1) >> job) $ \send -> replicateM_ 2 $
    sleep 400 >> spawn "holder" (sleep 60 >> locked (sleep 150)) >> replicateM_ 50 (send (work 2) >> sleep 5)
  "stall-sparse" -> mvarLock >>= held (sleep 300) (\locked -> team 3 (\i -> replicateM_ 10 (sleep (40 + 15 * i) >> locked (work 1))))
  "fine-rotation" -> newEmptyMVar >>= \jobs -> serve 6 (join (takeMVar jobs)) >>
    replicateM_ 8 (sleep 30 >> sleep 30 >> replicateM_ 4 (putMVar jobs (sleep 25)))
  "fine-futures" -> replicateM_ 4 $ newEmptyMVar >>= \page ->
    spawn "fetch" (sleep 30 >> sleep 60 >> putMVar page ()) >> team 4 (\_ -> work 20 >> readMVar page >> work 10)
  "fine-writer" -> newTBQueueIO 4 >>= \q -> spawn "writer" (forever (sleep 20 >> atomically (flushTBQueue q))) >>
    team 3 (\_ -> replicateM_ 30 (work 5 >> atomically (writeTBQueue q ())))
  "stall-timeout" -> mvarLock >>= held (void (timeout 150000 (sleep 1000))) handlers
  "stall-arrivals" -> mvarLock >>= held (sleep 150) arrivals
  "stall-queued" -> mvarLock >>= held (sleep 150) queued
  "stall-busy" -> spawn "busy" (forever (work 10)) >> mvarLock >>= held (sleep 250) handlers
  "stall-late" -> mvarLock >>= \locked -> sleep 20 >> endLog >> startLog fileWriter >> held (sleep 150) handlers locked
  "stall-miss" -> mvarLock >>= \locked -> team 4 $ \i -> forM_ [1 .. 60] $ \k ->
    locked (if k == 12 * i then sleep 80 else work 1) >> sleep 3
  "stall-one-request" -> mvarLock >>= \locked -> forM_ [1 .. 100 :: Int] $ \k ->
    forkIO (if k == 30 then named "holder" (locked (sleep 250)) else locked (work 1)) >> sleep 6
  "stall-greedy" -> mvarLock >>= \locked ->
    spawn "holder" (forever (locked (sleep 60))) >> team 4 (\_ -> replicateM_ 8 (sleep 10 >> locked (work 2)))
  "stall-stm-convoy" -> stmLock >>= \locked -> team 5 $ \_ -> replicateM_ 5 (locked (sleep 20) >> sleep 2)
  "stall-request-convoy" -> mvarLock >>= \locked -> together (replicate 20 (locked (sleep 20)))
  "stall-once" -> mvarLock >>= \locked -> together
    [named "holder" (sleep 100 >> locked (sleep 300)), named "reader" (replicateM_ 60 (locked (work 1) >> sleep 5))]
  "stall-flag" -> newTVarIO False >>= \busy -> together
    [ named "holder" (replicateM_ 2 (sleep 100 >> atomically (writeTVar busy True) >> sleep 200 >> atomically (writeTVar busy False)))
    , handlers (atomically (readTVar busy >>= check . not) >>) ]
  "stall-pair" -> mvarLock >>= \locked -> team 2 $ \_ -> replicateM_ 8 (work 20 >> locked (sleep 30))
  "stall-fed-holder" -> mvarLock >>= \locked -> pool 4 id $ \send -> forM_ [1 .. 100 :: Int] $ \k ->
    send (locked (if k `mod` 40 == 20 then sleep 150 else work 1)) >> sleep 6
  "stall-at-start" -> mvarLock >>= \locked -> together [named "holder" (locked (sleep 400)), sleep 10 >> handlers locked]
  "stall-ticking" -> mvarLock >>= \locked -> together
    [named "holder" (replicateM_ 2 (sleep 50 >> locked (replicateM_ 4 (sleep 50)))), handlers locked]
  "fine-collector" -> newChan >>= \c -> spawn "collector" (forever (readChan c >> work 5)) >>
    team 5 (\i -> replicateM_ 4 (sleep (20 + 7 * i) >> sleep (60 - 3 * i) >> writeChan c ()))
  "fine-sporadic" -> pool 3 id $ \send -> team 3 $ \i -> forM_ [1 .. 12] $ \k ->
    sleep (15 + 11 * i) >> when ((k * i) `mod` 3 /= 1 && odd k) (replicateM_ 6 (send (sleep 9)))
  "fine-barrier" -> newTVarIO 0 >>= \done -> team 4 $ \i -> forM_ [1 .. 8] $ \k -> do
    sleep (10 + (i * k * 13) `mod` 40)
    atomically (modifyTVar' done (+ 1))
    atomically (readTVar done >>= check . (>= 4 * k))
    work 2
  "fine-subscribers" -> newBroadcastTChanIO >>= \news -> do
    serve 5 (atomically (dupTChan news) >>= \c -> forever (atomically (readTChan c) >> sleep 4 >> work 2))
    replicateM_ 4 (sleep 100 >> replicateM_ 6 (atomically (writeTChan news ()) >> sleep 2))
  "fine-outside" -> mvarLock >>= \locked -> together [replicateM_ 2 (sleep 200 >> locked (work 1)), handlers locked]
  "fine-backlog" -> pool 4 id $ \send -> replicateM_ 3 (replicateM_ 20 (send (work 25) >> sleep 1) >> sleep 200)
  "fine-io-jobs" -> pool 4 id $ \send -> replicateM_ 4 (sleep 150 >> replicateM_ 16 (send (sleep 8 >> work 2)))
  "fine-uneven-jobs" -> pool 1 id $ \send -> forM_ [1 .. 40] $ \k -> send (sleep (k * 7 `mod` 24)) >> sleep 15
  "fine-two-producers" -> stmPool 3 id $ \send -> together [replicateM_ 8 (sleep ms >> replicateM_ 4 (send (work 10))) | ms <- [50, 70]]
  "fine-busy-pool" -> spawn "busy" (forever (work 10)) >> pool 4 id (\send -> replicateM_ 4 (sleep 120 >> replicateM_ 8 (send (work 10))))
  "fine-socket-pool" -> peer 40 >>= \ask -> pool 4 id $ \send -> replicateM_ 6 (ask >> ask >> replicateM_ 8 (send (work 5)))
  "fine-gather" -> newChan >>= \results -> pool 4 id $ \send -> replicateM_ 5 $
    replicateM_ 20 (send (sleep 3 >> writeChan results ())) >> replicateM_ 20 (readChan results) >> sleep 80
  "fine-broadcast" -> newTVarIO 0 >>= \tick -> spawn "clock" (forever (sleep 60 >> atomically (modifyTVar' tick (+ 1)))) >>
    team 12 (\_ -> forM_ [1 .. 8 :: Int] (\k -> atomically (readTVar tick >>= check . (>= k)) >> work 3))
  "fine-gate" -> newEmptyMVar >>= \gate -> together [sleep 300 >> putMVar gate (), team 6 (\_ -> readMVar gate >> work 50)]
  "fine-pipeline" -> pipeline (replicate 7 (sleep 5 >> work 2)) 50
  "fine-backpressure" -> pipeline [work 3, work 3, sleep 30, work 3, work 3] 1
  "fine-permits" -> semaphore 4 >>= \permit -> together (replicate 60 (permit (sleep 20)))
  "fine-calls" -> pool 1 id $ \send -> team 3 $ \i -> replicateM_ 6 $
    newEmptyMVar >>= \reply -> sleep (50 + 13 * i) >> send (sleep 12 >> putMVar reply ()) >> takeMVar reply
  "fine-tokens" -> newEmptyMVar >>= \token -> spawn "limiter" (forever (sleep 15 >> putMVar token ())) >>
    team 4 (\_ -> replicateM_ 8 (takeMVar token >> work 3 >> sleep 5))
  "fine-late" -> pool 6 id $ \send -> sleep 20 >> endLog >> startLog fileWriter >>
    together [replicateM_ 4 (sleep 120 >> replicateM_ 12 (send (work 5 >> sleep 2))), team 3 (\_ -> replicateM_ 5 (sleep 90 >> work 3))]
  "hog-loop" -> hog (void (evaluate (spin 150000000 1))) (named "beat" (replicateM_ 60 (sleep 2)))
  "hog-call" -> hog (void (unsafeCall 300000)) (named "beat" (replicateM_ 60 (sleep 2)))
  "hog-safe-call" -> hog (void (safeCall 300000)) (named "beat" (replicateM_ 60 (sleep 2)))
  "hog-worker" -> hog (void (unsafeCall 300000)) (named "worker" (work 1000))
  "hog-pinned" -> do
    _ <- forkOn 1 (named "hog" (sleep 50 >> void (unsafeCall 300000)))
    _ <- forkOn 1 (named "beat" (forever (sleep 2)))
    sleep 500
  "fine-spinners" -> team 3 (\_ -> void (unsafeCall 220000))
  "fine-shares" -> team 6 (\_ -> work 250)
  "leak-named" -> leak (spawn "watcher-7")
  "leak-unnamed" -> named "acceptor" (leak (void . forkIO))
  "leak-tail" -> sleep 500 >> leak (spawn "watcher-7") >> replicateM_ 20 (sleep 100)
  "leak-tickers" -> leak (\_ -> spawn "watcher-7" (forever (sleep 200)))
  "fine-ramp" -> newChan >>= \c -> do
    replicateM_ 60 (serve 5 (join (readChan c)) >> sleep 3)
    replicateM_ 300 (writeChan c (work 2) >> sleep 2)
  "fine-sessions" -> replicateM_ 200 (replicateM_ 3 (forkIO (sleep 300)) >> sleep 3)
  "fine-crowd" -> newEmptyMVar >>= \gate -> replicateM_ 3000 (forkIO (readMVar gate)) >> sleep 400 >> void (newStablePtr gate)
  "stm-turns" -> turns 100 6
  "stm-few" -> turns 24 150
  "stm-keys" -> newTVarIO 0 >>= \ready -> do
    forM_ [1 .. 300] $ \i -> spawn ("worker-" ++ show i) (forM_ [i, i + 300 ..] (\k -> atomically (readTVar ready >>= check . (>= k))))
    replicateM_ 300 (atomically (modifyTVar' ready (+ (1 :: Int))) >> sleep 1)
  "stm-accounts" -> newTVarIO True >>= \free -> team 40 $ \_ -> replicateM_ 40 $
    atomically (readTVar free >>= check >> writeTVar free False) >> work 1 >> yield >> atomically (writeTVar free True)
  "fine-stm-pool" -> stmPool 16 id $ \send -> replicateM_ 300 (send (work 3) >> sleep 1)
  "fine-stm-stream" -> newTBQueueIO 2 >>= \q -> together
    [replicateM_ 20000 (atomically (writeTBQueue q ())), replicateM_ 20000 (atomically (readTBQueue q))]
  _ -> fail "no such program"
