-- Planted: a thread with no label holds the journal's lock across a slow, safe foreign call.
import Foreign.C
import Work

foreign import ccall safe "usleep" syncToDisk :: CUInt -> IO CInt

main :: IO ()
main = do
  journal <- newMVar ()
  let writer = replicateM_ 120 $ crunch 3 >> timed (withMVar journal pure) >> sleep 8
      syncer = do
        confess
        sleep 500
        withMVar journal $ \_ -> void (syncToDisk 1300000)
  together (replicate 10 writer ++ [syncer] ++ replicate 10 writer)
